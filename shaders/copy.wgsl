// Copies n floats. An invocation moves four where dst and src are
// both aligned to that, and one float otherwise.
//
// Defines: THREADS, the workgroup size; WIDTH, the floats an invocation moves (4 or 1).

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
        dst_set_bits4(i, src_bits4(i));
    } else {
        dst_set_bits(i, src_bits(i));
    }
}
