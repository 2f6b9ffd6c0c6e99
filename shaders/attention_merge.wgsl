// Joins the splits that attention.wgsl left, a quad of one head for each thread.
// Follows tensor.wgsl.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let quad = group_index(wid, groups) * THREADS + thread;
    let head_quads = (p.head_dim + 3u) / 4u;
    let head = quad / head_quads;
    let column = 4u * (quad % head_quads);
    if head >= p.heads {
        return;
    }
    let count = p.head_dim - column;
    let first = head * p.splits;

    var top = stats_at(2u * first);
    for (var i = first + 1u; i < first + p.splits; i++) {
        top = max(top, stats_at(2u * i));
    }
    var total = 0.0;
    var sum = vec4f();
    for (var i = first; i < first + p.splits; i++) {
        let fade = exp2((stats_at(2u * i) - top) * p.scale);
        total += fade * stats_at(2u * i + 1u);
        sum += fade * sums_load(i * p.head_dim + column, count);
    }
    dst_store(head * p.head_dim + column, count, sum / total);
}
