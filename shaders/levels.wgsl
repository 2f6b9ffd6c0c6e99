// Scales the bins of split rows, or turns them into magnitudes or powers: an invocation for each bin.

struct Params {
    dst: u32,
    src: u32,
    count: u32,
    bins: u32,
    nyquist: u32,     // the bin besides 0 that takes edge_gain
    output: u32,
    gain: f32,
    edge_gain: f32,
    log_factor: f32,  // of log2, or 0 for no logarithm
    log_floor: f32,
}

const COMPLEX = 0u;
const MAGNITUDE = 1u;

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let bin = i % p.bins;
    let at = 2u * i - bin;
    let z = vec2f(arena[p.src + at], arena[p.src + at + p.bins]);
    let gain = select(p.gain, p.edge_gain, bin == 0u || bin == p.nyquist);
    if p.output == COMPLEX {
        arena[p.dst + at] = gain * z.x;
        arena[p.dst + at + p.bins] = gain * z.y;
        return;
    }
    let power = dot(z, z);
    let v = gain * select(power, sqrt(power), p.output == MAGNITUDE);
    arena[p.dst + i] = select(v, p.log_factor * log2(max(v, p.log_floor)), p.log_factor != 0.0);
}
