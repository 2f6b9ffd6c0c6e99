// The prelude of the tensor kernels, which take their buffers four words at a time.
//
// WIDE is 1 when the host has checked that every quad is whole and aligned, so
// that the word-by-word paths compile away.

fn group_index(wid: vec3u, groups: vec3u) -> u32 {
    return wid.x + wid.y * groups.x;
}

// left is how many of n items lie at or after index i.
fn left(n: u32, i: u32) -> u32 {
    return n - min(i, n);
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
