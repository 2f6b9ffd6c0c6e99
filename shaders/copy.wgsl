// Copies n floats within the arena. An invocation moves one vec4f where dst and
// src are both multiples of four, and one float otherwise.
//
// Defines: THREADS, the workgroup size; WIDTH, the floats an invocation moves (4 or 1).

struct Params {
    dst: u32,
    src: u32,
    n: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(1) var<storage, read_write> arena4: array<vec4f>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) wid: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let i = (wid.x + wid.y * groups.x) * THREADS + thread;
    if i >= p.n / WIDTH {
        return;
    }
    if WIDTH == 4u {
        arena4[p.dst / 4u + i] = arena4[p.src / 4u + i];
    } else {
        arena[p.dst + i] = arena[p.src + i];
    }
}
