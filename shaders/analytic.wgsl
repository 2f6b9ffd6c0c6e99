// Joins rows of reals and rows of imaginaries into split rows, or into their magnitudes.

struct Params {
    dst: u32,
    re: u32,
    im: u32,
    count: u32,
    n: u32,
    envelope: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let z = vec2f(arena[p.re + i], arena[p.im + i]);
    if p.envelope != 0u {
        arena[p.dst + i] = length(z);
        return;
    }
    let at = p.dst + 2u * i - i % p.n;
    arena[at] = z.x;
    arena[at + p.n] = z.y;
}
