// One level of a tree of sums or maxima over rows: an invocation for each output.
// src is [signal][rows][width] and dst is [signal][groups][parts][width].

struct Params {
    dst: u32,
    src: u32,
    count: u32,
    width: u32,
    rows: u32,
    group_rows: u32,
    groups: u32,
    parts: u32,
    part_rows: u32,
    by_max: u32,
    empty: f32,       // the result of no rows
    scale: f32,
    log_factor: f32,  // of log2, or 0 for no logarithm
    log_floor: f32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let part = i / p.width;
    let group = part / p.parts;
    let column = p.src + group / p.groups * p.rows * p.width + i % p.width;
    let start = group % p.groups * p.group_rows;
    let first = start + part % p.parts * p.part_rows;
    let end = min(min(first + p.part_rows, start + p.group_rows), p.rows);

    var v = p.empty;
    for (var row = first; row < end; row++) {
        let x = arena[column + row * p.width];
        v = select(v + x, max(v, x), p.by_max != 0u);
    }
    v *= p.scale;
    arena[p.dst + i] = select(v, p.log_factor * log2(max(v, p.log_floor)), p.log_factor != 0.0);
}
