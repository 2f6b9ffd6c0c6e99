// Cuts signals into overlapping frames. It follows each.wgsl. dst is
// [signal][frame][part][columns], where the parts are the reals and, if there
// are two, the imaginaries.

fn each(row: vec4u, k: u32) {
    let frame = row >> vec4u(p.paired);
    let signal = frame / p.frames * p.samples;
    let at = p.start + vec4i(frame % p.frames * p.hop + k);

    let inside = vec4u(at) < vec4u(p.samples);
    var place = vec4u(at);
    if !all(inside) {
        let period = max(1u, 2u * (p.samples - 1u));
        let turn = vec4u(abs(at)) % period;
        place = min(turn, period - turn);
    }
    place = signal + min(place, vec4u(p.samples - 1u));
    var v = re_gather(place);
    if p.paired != 0u {
        v = select(v, im_gather(place), row % 2u == vec4u(1u));
    }
    v = select(vec4f(0.0), v, inside | vec4<bool>(p.mirror != 0u));
    if p.windowed != 0u {
        v *= window_at(k);
    }
    dst_scatter(row * p.columns + k, v);
}
