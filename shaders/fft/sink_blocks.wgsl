// The first POINTS − p.hop points of a block have wrapped round, and are dropped.
fn sink(row: u32, i: u32, v: vec2f) {
    let output = p.dst + row / p.blocks * PARTS * p.outputs;
    let kept = i + p.hop - POINTS;
    let at = block_offset(row) + kept;
    if (kept < p.hop) & (at < p.outputs) {
        arena[output + at] = v.x;
    }
    if (kept < p.hop) & (at + select(p.hop, 0u, COMPLEX) < p.outputs) {
        arena[output + at + select(p.hop, p.outputs, COMPLEX)] = v.y;
    }
}
