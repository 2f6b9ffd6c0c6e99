// Bin k of the shuffled row, shifted, is X[k] − i·X[SAMPLES − k].
fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let x = mul(v, shifts_at2(i, far)) * gain(i, far);
    dst_set1(row * SAMPLES + i, far, x.x);
    if (far > 0u) | (i > 0u) {
        dst_set1(row * SAMPLES + SAMPLES / 2u - i, SAMPLES - SAMPLES / 2u - far, -x.y);
    }
}
