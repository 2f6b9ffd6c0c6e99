// The POINTS + 1 bins of a real row, folded into the spectrum of its samples
// taken in pairs. The first and last bins count as real.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let low = p.src + row * (2u * POINTS + 2u) + i + far;
    let high = p.src + row * (2u * POINTS + 2u) - i + (POINTS - far);
    let edge = (i == 0u) & (far == 0u);
    let a = vec2f(arena[low], select(arena[low + POINTS + 1u], 0.0, edge));
    let b = vec2f(arena[high], select(-arena[high + POINTS + 1u], 0.0, edge));
    return a + b + 2.0 * mul(conj(lookup(p.mirrors, i, far)), a - b);
}
