// Scratch holds transforms of STRIDE points, each of two real sequences as its real and imaginary
// parts. Point t of a line is that line's bin of sequence t, which the mirror bin tells from its partner.
fn load(line: u32, t: u32, far: u32, inside: bool) -> vec2f {
    let near = t + far % 2u;
    let bin = place_of(line);
    let low = source(row_of(line), near / 2u * STRIDE + bin, far / 2u * STRIDE, inside);
    let high = conj(source(row_of(line), near / 2u * STRIDE + (STRIDE - bin) % STRIDE, far / 2u * STRIDE, inside));
    return 0.5 * select(low + high, times_i(high - low), near % 2u == 1u);
}
