struct Mirrored { low: vec2f, high: vec2f }

// Bins k and POINTS − k of a real row, from the same two bins of the transform
// of its samples taken in pairs.
fn untangle(k: u32, low: vec2f, high: vec2f) -> Mirrored {
    let even = 0.5 * (low + conj(high));
    let odd = mul(lookup(p.mirrors, k), low - conj(high));
    return Mirrored(even + odd, conj(even - odd));
}
