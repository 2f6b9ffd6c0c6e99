// Complex rows. The inverse transform gives the two parts' addresses exchanged.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let at = row * (2u * POINTS) + i;
    return vec2f(arena[p.src + at + far], arena[p.src_im + at + far]);
}
