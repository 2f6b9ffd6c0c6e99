fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = row * (2u * POINTS) + i;
    arena[p.dst + at + far] = v.x * p.scale;
    arena[p.dst_im + at + far] = v.y * p.scale;
}
