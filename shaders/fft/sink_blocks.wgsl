// The first POINTS − p.hop points of a block have wrapped round, and are dropped.
fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let kept = i + p.hop - POINTS;
    let offset = block_offset(row) + kept;
    let at = row / p.blocks * PARTS * p.outputs + offset;
    if (kept + far < p.hop) & (offset + far < p.outputs) {
        dst_set(at + far, v.x);
    }
    if (kept + far < p.hop) & (offset + select(p.hop, 0u, COMPLEX) + far < p.outputs) {
        dst_set(at + select(p.hop, p.outputs, COMPLEX) + far, v.y);
    }
}
