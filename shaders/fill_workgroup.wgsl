// Copies src to dst through the largest workgroup that a device claims to run.
// Each word leaves by another thread than it came by.
//
// Defines: THREADS, the workgroup size; WORDS, its memory.

var<workgroup> held: array<u32, WORDS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (wid.x + wid.y * groups.x) * WORDS;
    let count = min(WORDS, p.n - min(first, p.n));
    for (var i = thread; i < count; i += THREADS) {
        held[i] = src_bits(first + i);
    }
    workgroupBarrier();
    for (var i = THREADS - 1u - thread; i < count; i += THREADS) {
        dst_set_bits(first + i, held[i]);
    }
}
