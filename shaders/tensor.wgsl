// The prelude of the tensor kernels: the arena, four words at a time.
//
// WIDE is 1 when the host has checked that every quad is whole and aligned, so
// that the word-by-word paths compile away.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> quads: array<vec4u>;

fn group_index(wid: vec3u, groups: vec3u) -> u32 {
    return wid.x + wid.y * groups.x;
}

// left is how many of n items lie at or after index i.
fn left(n: u32, i: u32) -> u32 {
    return n - min(i, n);
}

// load_bits reads min(count, 4) words and pads them with zeros.
fn load_bits(at: u32, count: u32) -> vec4u {
    var v = vec4u();
    if count > 0u {
        if WIDE == 1u || (count >= 4u && at % 4u == 0u) {
            v = quads[at / 4u];
        } else {
            v.x = words[at];
            if count > 1u { v.y = words[at + 1u]; }
            if count > 2u { v.z = words[at + 2u]; }
            if count > 3u { v.w = words[at + 3u]; }
        }
    }
    return v;
}

// store_bits writes the first min(count, 4) words of v.
fn store_bits(at: u32, count: u32, v: vec4u) {
    if count > 0u {
        if WIDE == 1u || (count >= 4u && at % 4u == 0u) {
            quads[at / 4u] = v;
        } else {
            words[at] = v.x;
            if count > 1u { words[at + 1u] = v.y; }
            if count > 2u { words[at + 2u] = v.z; }
            if count > 3u { words[at + 3u] = v.w; }
        }
    }
}

fn load(at: u32, count: u32) -> vec4f {
    return bitcast<vec4f>(load_bits(at, count));
}

fn store(at: u32, count: u32, v: vec4f) {
    store_bits(at, count, bitcast<vec4u>(v));
}

// load_block reads a quad from each of min(rows, 4) rows, stride apart, into the
// columns of a matrix.
fn load_block(at: u32, stride: u32, rows: u32, count: u32) -> mat4x4f {
    return mat4x4f(
        load(at, select(0u, count, rows > 0u)),
        load(at + stride, select(0u, count, rows > 1u)),
        load(at + 2u * stride, select(0u, count, rows > 2u)),
        load(at + 3u * stride, select(0u, count, rows > 3u)),
    );
}

// add_outer returns sum with a[i] * b added to column i.
fn add_outer(sum: mat4x4f, a: vec4f, b: vec4f) -> mat4x4f {
    return mat4x4f(
        fma(a.xxxx, b, sum[0]),
        fma(a.yyyy, b, sum[1]),
        fma(a.zzzz, b, sum[2]),
        fma(a.wwww, b, sum[3]),
    );
}

// grid_place lays threads on a square, so that next-door threads share a column
// and those two apart share a row. Workgroup memory serves a quad that such
// threads both want in one access.
fn grid_place(thread: u32, side: u32) -> vec2u {
    return vec2u(thread / 2u % side, thread / (2u * side) * 2u + thread % 2u);
}
