// The entry point of the kernels that map a grid of p.rows × p.columns items.
// Such a kernel follows this text with
//
//     fn each(row: vec4u, column: u32)
//
// An invocation takes one column of four rows, a quarter of the grid apart.
// Neighbours take neighbouring items, so that their accesses coalesce, and four
// loads in flight an invocation are what it takes to hide a large GPU's memory
// latency. The first row stands in for any past the end, so a kernel needs no
// mask, as long as it loads all that it needs before it stores.
//
// Defines: THREADS, the workgroup size.

const MIN_NORMAL = 1.17549435e-38;

fn is_nan(v: vec4f) -> vec4<bool> { return (bitcast<vec4u>(v) & vec4u(0x7fffffffu)) > vec4u(0x7f800000u); }

// The maximum, or a NaN if either is one: max would hide it.
fn larger(a: vec4f, b: vec4f) -> vec4f { return select(a, b, ((b > a) & !is_nan(a)) | is_nan(b)); }

// factor·log₂(max(v, least)), or v if factor is 0. A NaN comes through.
fn logged(v: vec4f, factor: f32, least: f32) -> vec4f {
    if factor == 0.0 {
        return v;
    }
    return factor * log2(larger(v, vec4f(least)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    let quarter = (p.rows + 3u) / 4u;
    let first = i / p.columns;
    if first < quarter {
        let row = first + quarter * vec4u(0u, 1u, 2u, 3u);
        each(select(vec4u(first), row, row < vec4u(p.rows)), i - first * p.columns);
    }
}
