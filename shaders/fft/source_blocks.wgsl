fn is_inside(row: u32) -> bool {
    return spans_inside(p.start + i32(block_offset(row)), POINTS + select(p.hop, 0u, COMPLEX));
}

fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let signal = row / (p.blocks * p.filters) * PARTS * p.length;
    let s = p.start + i32(block_offset(row) + i);
    if COMPLEX {
        return vec2f(sample(signal, s, far, inside), sample(signal + p.length, s, far, inside));
    }
    return vec2f(sample(signal, s, far, inside), sample(signal, s + i32(p.hop), far, inside));
}
