// dst = f(a, b), a quad for each thread. Follows tensor.wgsl.
//
// For SWIGLU, a row of the input holds a row of a and then a row of b.

const ADD = 0u;
const MUL = 1u;
const SILU = 2u;
const SWIGLU = 3u;

// silu is x / (1 + exp(-x)), arranged so that nothing overflows.
fn silu(x: vec4f) -> vec4f {
    let e = exp(-abs(x));
    let y = select(x, x * e, x < vec4f()) / (1.0 + e);
    return select(y, vec4f(), x < vec4f(-100.0));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let quad = group_index(wid, groups) * THREADS + thread;
    var row = 0u;
    var column = 4u * quad;
    if FUNCTION == SWIGLU {
        let row_quads = (p.width + 3u) / 4u;
        row = quad / row_quads;
        column = 4u * (quad - row * row_quads);
    }
    if row >= p.rows || column >= p.width {
        return;
    }
    let count = p.width - column;
    let src = 2u * row * p.width + column;

    var y = a_load(src, count);
    if FUNCTION == ADD {
        y += b_load(src, count);
    } else if FUNCTION == MUL {
        y *= b_load(src, count);
    } else if FUNCTION == SILU {
        y = silu(y);
    } else {
        let b = b_load(src, count);
        y = silu(y) * b;
    }
    dst_store(row * p.width + column, count, y);
}
