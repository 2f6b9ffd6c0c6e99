// Real rows, one sample to a point.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f { return vec2f(src_at1(row * POINTS + i, far), 0.0); }
