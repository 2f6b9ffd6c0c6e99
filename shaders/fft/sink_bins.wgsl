// Complex rows of the first BINS bins.
fn sink(row: u32, i: u32, v: vec2f) {
    let at = p.dst + row * (2u * BINS) + i;
    let scaled = v * gain(i);
    arena[at] = scaled.x;
    arena[at + BINS] = scaled.y;
}
