// Fills a buffer with zeros, a quad for each invocation.
//
// Defines: THREADS, the workgroup size.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + thread;
    if i < p.quads {
        dst_set_bits4(i, vec4u());
    }
}
