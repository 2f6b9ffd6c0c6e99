// Complex rows of the first BINS bins.
fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = p.dst + row * (2u * BINS) + i + far;
    let scaled = v * gain(i, far);
    arena[at] = scaled.x;
    arena[at + BINS] = scaled.y;
}
