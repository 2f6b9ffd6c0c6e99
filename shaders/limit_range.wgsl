// Raises each value to within p.depth of its run's largest, then shifts and
// scales it. It follows each.wgsl, with one column, since there may be one run.

fn each(i: vec4u, column: u32) {
    let least = tops_gather(i / p.run) - p.depth;
    dst_scatter(i, (larger(src_gather(i), least) + p.offset) * p.scale);
}
