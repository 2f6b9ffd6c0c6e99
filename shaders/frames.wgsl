// Cuts signals into overlapping frames. It follows each.wgsl. dst is
// [signal][frame][part][columns], where the parts are the reals and, if there
// are two, the imaginaries.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    re: u32,
    im: u32,
    window: u32,
    paired: u32,   // 1 for two parts, else 0
    frames: u32,   // in each signal
    samples: u32,  // in each signal
    hop: u32,
    start: i32,    // the first sample of the first frame
    mirror: u32,   // outside the signal: 1 for its reflection, 0 for zeros
    windowed: u32,
}

fn each(row: vec4u, k: u32) {
    let frame = row >> vec4u(p.paired);
    let signal = select(vec4u(p.re), vec4u(p.im), (row & vec4u(p.paired)) == vec4u(1u)) + frame / p.frames * p.samples;
    let at = p.start + vec4i(frame % p.frames * p.hop + k);

    let inside = vec4u(at) < vec4u(p.samples);
    var place = vec4u(at);
    if !all(inside) {
        let period = max(1u, 2u * (p.samples - 1u));
        let turn = vec4u(abs(at)) % period;
        place = min(turn, period - turn);
    }
    var v = select(vec4f(0.0), gather(signal + min(place, vec4u(p.samples - 1u))), inside | vec4<bool>(p.mirror != 0u));
    if p.windowed != 0u {
        v *= arena[p.window + k];
    }
    scatter(p.dst + row * p.columns + k, v);
}
