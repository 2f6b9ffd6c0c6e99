// Real rows, one sample to a point.
fn source(row: u32, i: u32, inside: bool) -> vec2f { return vec2f(arena[p.src + row * POINTS + i], 0.0); }
