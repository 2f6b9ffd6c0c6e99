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

// add_outers adds the outer products of the four columns of a with those of b.
fn add_outers(sum: mat4x4f, a: mat4x4f, b: mat4x4f) -> mat4x4f {
    return add_outer(add_outer(add_outer(add_outer(sum, a[0], b[0]), a[1], b[1]), a[2], b[2]), a[3], b[3]);
}

// trimmed keeps the first count words of the first rows columns of a block that was peeked at, and clears the rest.
fn trimmed(block: mat4x4f, rows: u32, count: u32) -> mat4x4f {
    let kept = select(vec4u(), vec4u(rows), vec4u(0u, 1u, 2u, 3u) * (1u - WIDE) < vec4u(count));
    return mat4x4f(select(vec4f(), block[0], kept > vec4u(0u)), select(vec4f(), block[1], kept > vec4u(1u)),
                   select(vec4f(), block[2], kept > vec4u(2u)), select(vec4f(), block[3], kept > vec4u(3u)));
}

// grid_place lays threads on a square, so that next-door threads share a column
// and those two apart share a row. Workgroup memory serves a quad that such
// threads both want in one access.
fn grid_place(thread: u32, side: u32) -> vec2u {
    return vec2u(thread / 2u % side, thread / (2u * side) * 2u + thread % 2u);
}
