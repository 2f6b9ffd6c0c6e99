// The entry point of a Map. It follows map_steps.wgsl, and is followed by
//
//     fn formula(row: vec4u, col: vec4u)
//
// which loads four points of each argument, and then stores their results.
//
// Defines: THREADS, the workgroup size; PARTS, the floats in a result; WIDE, 1 if
// the four are neighbours in an aligned vector. Otherwise they lie a workgroup
// apart, so that accesses coalesce at any width and alignment, and the first
// stands in for those past the end.

const SECTOR = 8u; // floats

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let first = (wid.x + wid.y * groups.x) * 4u * THREADS + lane * select(1u, 4u, WIDE == 1u);
    if first >= p.points {
        return;
    }
    zero = wid.z;
    other_zero = groups.z - 1u;

    // One division serves the four points.
    var row = vec4u(first / p.width);
    var col = first - row * p.width;
    let order = vec4u(0u, 1u, 2u, 3u);
    if WIDE == 1u {
        col += order;
    } else {
        let steps = select(vec4u(0u), order, first + THREADS * order < vec4u(p.points));
        col += steps * p.col_step;
        let carry = vec4u(col >= vec4u(p.width)) + vec4u(col >= vec4u(2u * p.width)) + vec4u(col >= vec4u(3u * p.width));
        row += steps * p.row_step + carry;
        col -= carry * p.width;
        // Rotate each row's columns until neighbours' first stores fill whole sectors.
        // On an H100 that takes split rows of 513 from 88% of the copy rate to 95%.
        if p.width >= SECTOR {
            col += (vec4u(0u) - (p.dst + (PARTS - 1u) * row * p.width)) % SECTOR;
            col = min(col, col - p.width);
        }
    }
    formula(row, col);
}
