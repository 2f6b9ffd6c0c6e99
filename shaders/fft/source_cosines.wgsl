// The spectrum of a shuffled row, from its cosine transform X, as recipe.Unshifts says.
// X[0] has a gain of its own, and X[SAMPLES] counts as 0.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let up = row * SAMPLES + i;
    let down = row * SAMPLES + FIRST_SPAN - i;
    let first = (i == 0u) & (far == 0u);
    let x = vec2f(src_at1(up, far), -src_at1(down, SAMPLES - FIRST_SPAN - far));
    let low = select(x, vec2f(x.x * p.edge_scale, 0.0), first);
    if PACKED {
        let factors = unshifts_at4(i, far);
        return mul(low, factors.xy) + mul(vec2f(src_at1(down, POINTS - FIRST_SPAN - far), src_at1(up, POINTS + far)), factors.zw);
    }
    return mul(low, unshifts_at2(i, far));
}
