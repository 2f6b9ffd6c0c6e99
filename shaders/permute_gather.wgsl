// Permute by gathering: a thread fetches one piece of dst, which is a quad when
// WIDE and otherwise a word. Follows tensor.wgsl.

const LANES = 1u + 3u * WIDE;

struct Params {
    axes: array<vec4u, 8>, // dst's axes, innermost first: size, stride in src, stride in dst
    rank: u32, dst: u32, src: u32, count: u32,
}
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let i = (group_index(wid, groups) * THREADS + thread) * LANES;
    if i >= p.count {
        return;
    }
    var at = p.src;
    var rest = i;
    for (var axis = 0u; axis + 1u < p.rank; axis++) {
        let outer = rest / p.axes[axis].x;
        at += (rest - outer * p.axes[axis].x) * p.axes[axis].y;
        rest = outer;
    }
    at += rest * p.axes[p.rank - 1u].y;
    store_bits(p.dst + i, LANES, load_bits(at, LANES));
}
