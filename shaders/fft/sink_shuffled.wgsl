fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    dst_set(shuffled(row, PER_POINT * (i + far)), v.x * p.scale);
    if PACKED {
        dst_set(shuffled(row, 2u * (i + far) + 1u), v.y * p.scale);
    }
}

// Point i + far and its reflection, in a row that is aligned to four floats.
fn sink_reflected(row: u32, i: u32, far: u32, v: vec2f, other: vec2f) {
    let quad = vec4f(v.x, other.y, v.y, other.x) * p.scale;
    dst_set4(quad_of(row, i + far), 0u, select(quad.wzyx, quad, (far < POINTS / 2u) & (i + far < POINTS / 2u)));
}
