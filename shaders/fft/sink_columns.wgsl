fn sink(row: u32, i: u32, v: vec2f) {
    let at = column_index(row, i);
    arena[p.dst + at] = v.x * p.scale;
    arena[p.dst_im + at] = v.y * p.scale;
}
