fn sink(row: u32, i: u32, far: u32, v: vec2f) { dst_set1(row * BINS + i, far, stored(level(i, far, v))); }
