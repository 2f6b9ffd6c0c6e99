// One level of a tree of sums or maxima over rows. It follows each.wgsl.
// src is [signal][src_rows][columns] and dst is [signal][groups][parts][columns].

fn each(part: vec4u, column: u32) {
    let by_max = p.by_max != 0u;
    let group = part / p.parts;
    let signal = group / p.groups * p.src_rows;
    let start = group % p.groups * p.group_rows;
    let end = min(start + p.group_rows, vec4u(p.src_rows));

    // A sum's parts are runs of rows, so that its rounding does not depend on the
    // size of the group. A maximum's interleave, which coalesces however narrow the rows.
    var row = start + part % p.parts * select(p.part_rows, 1u, by_max);
    var v = vec4f(p.empty);
    for (var turn = 0u; turn < p.part_rows; turn++) {
        let x = src_gather_or(p.empty, column, (signal + row) * p.columns, row < end);
        v = select(v + x, larger(v, x), by_max);
        row += vec4u(select(1u, p.parts, by_max));
    }
    dst_scatter(part * p.columns + column, logged(v * p.scale, p.log_factor, p.log_floor));
}
