fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let k = i + far;
    if SOURCE_ALIGNED {
        let quad = src_at4(quad_of(row, k), 0u);
        return select(quad.wy, quad.xz, (far < POINTS / 2u) & (k < POINTS / 2u));
    }
    if PACKED {
        return vec2f(src_at(shuffled(row, 2u * k)), src_at(shuffled(row, 2u * k + 1u)));
    }
    return vec2f(src_at(shuffled(row, k)), 0.0);
}
