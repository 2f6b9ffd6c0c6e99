fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f { return work_at2(work_index(row, i), far * ADJACENT); }
