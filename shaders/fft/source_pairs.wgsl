// Real rows. A point is two samples of one row, so rows never share rounding error.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let at = row * POINTS + i;
    if SOURCE_ALIGNED {
        return src_at2(at, far);
    }
    return vec2f(src_at1(2u * at, 2u * far), src_at1(2u * at, 2u * far + 1u));
}
