struct Mirrored { low: vec2f, high: vec2f }

fn mirror(k: u32) -> vec2f { return mirrors_at2(k, 0u); }

// Bins k and POINTS − k of a real row, from mirror(k) and the same two bins of
// the transform of its samples taken in pairs.
fn untangle(factor: vec2f, low: vec2f, high: vec2f) -> Mirrored {
    let even = 0.5 * (low + conj(high));
    let odd = mul(factor, low - conj(high));
    return Mirrored(even + odd, conj(even - odd));
}
