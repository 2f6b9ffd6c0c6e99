// The POINTS + 1 bins of a real row, folded into the spectrum of its samples
// taken in pairs. The first and last bins count as real.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let low = row * (2u * POINTS + 2u) + i;
    let high = row * (2u * POINTS + 2u) + FIRST_SPAN - i;
    let edge = (i == 0u) & (far == 0u);
    let a = vec2f(src_at1(low, far), select(src_at1(low, far + POINTS + 1u), 0.0, edge));
    let b = vec2f(src_at1(high, POINTS - FIRST_SPAN - far), select(-src_at1(high, 2u * POINTS + 1u - FIRST_SPAN - far), 0.0, edge));
    return a + b + 2.0 * mul(conj(mirrors_at2(i, far)), a - b);
}
