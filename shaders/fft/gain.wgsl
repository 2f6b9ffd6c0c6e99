// The bins at 0 Hz and at the Nyquist frequency have a gain of their own.
fn gain(bin: u32) -> f32 { return select(p.scale, p.edge_scale, (bin == 0u) | (bin == NYQUIST)); }
