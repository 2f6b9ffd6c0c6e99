fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = row * (2u * POINTS) + i;
    dst_set1(at, far, v.x * p.scale);
    dst_im_set1(at, far, v.y * p.scale);
}
