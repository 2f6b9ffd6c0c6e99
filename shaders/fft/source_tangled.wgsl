// The POINTS + 1 bins of a real row, folded into the spectrum of its samples
// taken in pairs. The first and last bins count as real.
fn source(row: u32, i: u32, inside: bool) -> vec2f {
    let re = p.src + row * (2u * POINTS + 2u);
    let im = re + POINTS + 1u;
    let a = vec2f(arena[re + i], select(arena[im + i], 0.0, i == 0u));
    let b = vec2f(arena[re + POINTS - i], select(-arena[im + POINTS - i], 0.0, i == 0u));
    return a + b + 2.0 * mul(conj(lookup(p.mirrors, i)), a - b);
}
