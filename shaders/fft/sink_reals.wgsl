// Real rows, one sample to a point.
fn sink(row: u32, i: u32, far: u32, v: vec2f) { dst_set1(row * POINTS + i, far, v.x * p.scale); }
