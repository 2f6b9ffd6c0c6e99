// The end of a real transform of N · STRIDE samples. A bin past the middle is stored as its mirror's
// conjugate, unless its line is its own mirror.
fn store(line: u32, t: u32, far: u32, v: vec2f) {
    let bin = place_of(line);
    let twice = 2u * (bin + (t + far) * STRIDE);
    if (2u * (far + COUNT) <= N) | ((2u * far <= N) & (twice <= N * STRIDE)) {
        sink(row_of(line), bin + t * STRIDE, far * STRIDE, vec2f(v.x, select(v.y, 0.0, (2u * (far + COUNT) > N) & (twice == N * STRIDE))));
    } else if (bin > 0u) & (2u * bin != STRIDE) {
        sink(row_of(line), (COUNT - t) * STRIDE - bin, (N - COUNT - far) * STRIDE, conj(v));
    }
}
