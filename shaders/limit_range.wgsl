// Raises each value to within a range of its run's largest, then shifts and
// scales it. It follows each.wgsl, with one column, since there may be one run.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    src: u32,
    tops: u32,  // the largest value of each run
    run: u32,
    range: f32,
    offset: f32,
    scale: f32,
}

fn each(i: vec4u, column: u32) {
    let least = gather(p.tops + i / p.run) - p.range;
    scatter(p.dst + i, (max(gather(p.src + i), least) + p.offset) * p.scale);
}
