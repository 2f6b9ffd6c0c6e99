// The bins of a real row of odd length, and their conjugates. The first counts as real.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let k = i + far;
    let at = row * (POINTS + 1u) + min(k, POINTS - k);
    let im = select(src_at(at + POINTS / 2u + 1u), 0.0, k == 0u);
    return vec2f(src_at(at), select(im, -im, k > POINTS / 2u));
}
