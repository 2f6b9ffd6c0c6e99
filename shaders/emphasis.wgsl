// Takes from each sample of a frame a share of the one before it, or from the
// first sample of itself, and windows the frame. It follows each.wgsl.

fn each(row: vec4u, k: u32) {
    let at = row * p.columns + k;
    dst_scatter(at, window_at(k) * (src_gather(at) - p.emphasis * src_gather(at - min(k, 1u))));
}
