// Permute by gathering: a thread fetches one quad of dst, which when WIDE is a
// quad of src too. Follows tensor.wgsl.
//
// p.axes are dst's, innermost first.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let i = (group_index(wid, groups) * THREADS + thread) * 4u;
    if i >= p.count {
        return;
    }
    var at = vec4u();
    var rest = min(i + vec4u(0u, 1u, 2u, 3u), vec4u(p.count - 1u));
    for (var axis = 0u; axis + 1u < p.rank; axis++) {
        let outer = rest / p.axes[axis].x;
        at += (rest - outer * p.axes[axis].x) * p.axes[axis].y;
        rest = outer;
    }
    at += rest * p.axes[p.rank - 1u].y;
    if WIDE == 1u {
        dst_set_bits4(i / 4u, src_bits4(at.x / 4u));
        return;
    }
    dst_store_bits(i, p.count - i, vec4u(src_bits(at.x), src_bits(at.y), src_bits(at.z), src_bits(at.w)));
}
