// dst = src / (1 + exp(-src)), a quad for each thread. Follows tensor.wgsl.
// As a Map, whose exp and division are exact, it takes a tenth longer.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let i = 4u * (group_index(wid, groups) * THREADS + thread);
    if i >= p.n {
        return;
    }
    // Arranged so that nothing overflows.
    let x = src_load(i, p.n - i);
    let e = exp(-abs(x));
    let y = select(x, x * e, x < vec4f()) / (1.0 + e);
    dst_store(i, p.n - i, select(y, vec4f(), x < vec4f(-100.0)));
}
