// Windows frames, adds them where they overlap, and divides by the summed
// squared window: an invocation for each sample.
// src is [signal][frame][parts][n], from an unnormalised inverse transform.

struct Params {
    dst: u32,
    src: u32,
    window: u32,
    count: u32,
    samples: u32,  // in each signal
    n: u32,
    hop: u32,
    frames: u32,   // in each signal
    start: i32,    // the first sample of the first frame
    part: u32,     // 0 for the reals, 1 for the imaginaries
    parts: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

const MIN_NORMAL = 1.17549435e-38;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let offset = i32(i % p.samples) - p.start;
    var sum = 0.0;
    var weight = 0.0;
    if offset >= 0 {
        let at = u32(offset);
        let first = (max(at + p.hop, p.n) - p.n) / p.hop;
        let end = min(at / p.hop + 1u, p.frames);
        for (var frame = first; frame < end; frame++) {
            let k = at - frame * p.hop;
            let w = arena[p.window + k];
            sum += w * arena[p.src + ((i / p.samples * p.frames + frame) * p.parts + p.part) * p.n + k];
            weight += w * w;
        }
    }
    arena[p.dst + i] = sum / (f32(p.n) * select(1.0, weight, weight > MIN_NORMAL));
}
