// Cuts signals into overlapping frames: an invocation for each sample of each frame.
// dst is [signal][frame][part][n], where the parts are the reals and, if there are two, the imaginaries.

struct Params {
    dst: u32,
    re: u32,
    im: u32,
    window: u32,
    count: u32,
    n: u32,
    parts: u32,
    frames: u32,   // in each signal
    samples: u32,  // in each signal
    hop: u32,
    start: i32,    // the first sample of the first frame
    mirror: u32,   // outside the signal: 1 for its reflection, 0 for zeros
    windowed: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let k = i % p.n;
    let row = i / p.n;
    let frame = row / p.parts;
    let signal = select(p.re, p.im, row % p.parts == 1u) + frame / p.frames * p.samples;
    let at = p.start + i32(frame % p.frames * p.hop + k);

    var v = 0.0;
    if at >= 0 && at < i32(p.samples) {
        v = arena[signal + u32(at)];
    } else if p.mirror != 0u {
        let period = max(1u, 2u * (p.samples - 1u));
        let turn = u32(abs(at)) % period;
        v = arena[signal + min(turn, period - turn)];
    }
    if p.windowed != 0u {
        v *= arena[p.window + k];
    }
    arena[p.dst + i] = v;
}
