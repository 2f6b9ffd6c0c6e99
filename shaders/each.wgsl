// The entry point of the kernels that map a grid of p.rows × p.columns items.
// Such a kernel follows this text with its Params, which begin with those two
// words, and with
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

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

const MIN_NORMAL = 1.17549435e-38;

fn gather(at: vec4u) -> vec4f { return vec4f(arena[at.x], arena[at.y], arena[at.z], arena[at.w]); }

// The values at the places that are wanted, and spare for the others, which may be out of range.
fn gather_or(spare: f32, base: u32, offset: vec4u, wanted: vec4<bool>) -> vec4f {
    return select(vec4f(spare), gather(base + select(vec4u(0u), offset, wanted)), wanted);
}

fn scatter(at: vec4u, v: vec4f) {
    arena[at.x] = v.x;
    arena[at.y] = v.y;
    arena[at.z] = v.z;
    arena[at.w] = v.w;
}

// factor·log₂(max(v, least)), or v if factor is 0. The comparison lets a NaN through.
fn logged(v: vec4f, factor: f32, least: f32) -> vec4f {
    if factor == 0.0 {
        return v;
    }
    return factor * log2(select(v, vec4f(least), v < vec4f(least)));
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

