fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = column_index(row, i);
    arena[p.dst + at + far * DOWN] = v.x * p.scale;
    arena[p.dst_im + at + far * DOWN] = v.y * p.scale;
}
