// Complex rows of the first BINS bins.
fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = row * (2u * BINS) + i;
    let scaled = v * gain(i, far);
    dst_set1(at, far, scaled.x);
    dst_set1(at, far + BINS, scaled.y);
}
