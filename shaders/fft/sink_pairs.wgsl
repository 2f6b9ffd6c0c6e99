// Real rows, two samples to a point.
fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let at = row * POINTS + i;
    if SINK_ALIGNED {
        dst_set2(at, far, v * p.scale);
    } else {
        dst_set1(2u * at, 2u * far, v.x * p.scale);
        dst_set1(2u * at, 2u * far + 1u, v.y * p.scale);
    }
}
