// The bins at 0 Hz and at the Nyquist frequency have a gain of their own. For most
// bins far alone decides.
fn gain(i: u32, far: u32) -> f32 {
    let edge = ((far == 0u) & (i == 0u)) | ((far + LAST_SPAN >= NYQUIST) & (i + far == NYQUIST));
    return select(p.scale, p.edge_scale, edge);
}
