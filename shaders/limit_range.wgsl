// Raises each value to within a range of its row's largest, then shifts and scales it.

struct Params {
    dst: u32,
    src: u32,
    tops: u32,  // the largest value of each row
    count: u32,
    n: u32,
    range: f32,
    offset: f32,
    scale: f32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let least = arena[p.tops + i / p.n] - p.range;
    arena[p.dst + i] = (max(arena[p.src + i], least) + p.offset) * p.scale;
}
