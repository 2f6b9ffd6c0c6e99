// The bins at 0 Hz and at the Nyquist frequency have a gain of their own.
fn gain(i: u32, far: u32) -> f32 { return select(p.scale, p.edge_scale, (i == 0u) & ((far == 0u) | (far == NYQUIST))); }
