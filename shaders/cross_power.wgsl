// The auto and cross powers of split rows: an invocation for each bin.
// dst is [row][4][bins]: |x|², |y|², and the two parts of conj(x)·y.

struct Params {
    dst: u32,
    x: u32,
    y: u32,
    count: u32,
    bins: u32,
}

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
    let x = vec2f(arena[p.x + at], arena[p.x + at + p.bins]);
    let y = vec2f(arena[p.y + at], arena[p.y + at + p.bins]);
    let dst = p.dst + 2u * at - bin;
    arena[dst] = dot(x, x);
    arena[dst + p.bins] = dot(y, y);
    arena[dst + 2u * p.bins] = dot(x, y);
    arena[dst + 3u * p.bins] = x.x * y.y - x.y * y.x;
}
