fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = split_index(row, i);
    dst_set1(at, spread(far), v.x * p.scale);
    dst_im_set1(at, spread(far), v.y * p.scale);
}
