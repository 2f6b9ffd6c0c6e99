fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let at = column_index(row, i);
    return vec2f(arena[p.src + at + far * DOWN], arena[p.src_im + at + far * DOWN]);
}
