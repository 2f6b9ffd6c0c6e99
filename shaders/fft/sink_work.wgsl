fn sink(row: u32, i: u32, far: u32, v: vec2f) { work_set2(work_index(row, i), far * ADJACENT, v); }
