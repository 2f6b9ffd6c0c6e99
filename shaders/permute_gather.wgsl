// Permute by gathering: a thread fetches one quad of dst, which when WIDE is a
// quad of src too. Follows tensor.wgsl.

struct Params {
    axes: array<vec4u, 8>, // dst's axes, innermost first: size, stride in src, stride in dst
    rank: u32, dst: u32, src: u32, count: u32,
}
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let i = (group_index(wid, groups) * THREADS + thread) * 4u;
    if i >= p.count {
        return;
    }
    var at = vec4u(p.src);
    var rest = min(i + vec4u(0u, 1u, 2u, 3u), vec4u(p.count - 1u));
    for (var axis = 0u; axis + 1u < p.rank; axis++) {
        let outer = rest / p.axes[axis].x;
        at += (rest - outer * p.axes[axis].x) * p.axes[axis].y;
        rest = outer;
    }
    at += rest * p.axes[p.rank - 1u].y;
    if WIDE == 1u {
        store_bits(p.dst + i, 4u, load_bits(at.x, 4u));
    } else {
        store_bits(p.dst + i, p.count - i, vec4u(words[at.x], words[at.y], words[at.z], words[at.w]));
    }
}
