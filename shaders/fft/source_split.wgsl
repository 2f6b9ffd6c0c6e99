// The inverse transform gives the two parts exchanged.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let at = split_index(row, i);
    return vec2f(src_at1(at, spread(far)), src_im_at1(at, spread(far)));
}
