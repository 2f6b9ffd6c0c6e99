// The Hilbert transform of the half spectra of real rows, in place: every bin
// is multiplied by -i, but DC and Nyquist by 0.

struct Params {
    data: u32,
    count: u32,
    n: u32,  // reals in a row
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let bins = p.n / 2u + 1u;
    let bin = i % bins;
    let at = p.data + 2u * i - bin;
    let z = select(vec2f(arena[at + bins], -arena[at]), vec2f(0.0), bin == 0u || 2u * bin == p.n);
    arena[at] = z.x;
    arena[at + bins] = z.y;
}
