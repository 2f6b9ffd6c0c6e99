// Real rows, two samples to a point.
fn sink(row: u32, i: u32, v: vec2f) {
    let at = row * POINTS + i;
    if SINK_ALIGNED {
        pairs[p.dst / 2u + at] = v * p.scale;
    } else {
        arena[p.dst + 2u * at] = v.x * p.scale;
        arena[p.dst + 2u * at + 1u] = v.y * p.scale;
    }
}
