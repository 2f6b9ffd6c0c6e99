// Permute when the innermost axis moves: a transpose of the innermost axes of src
// and dst, repeated over the others. Follows tensor.wgsl.
//
// A tile is THREADS blocks of 4 x 4 words. Threads read blocks along src's rows,
// transpose them in registers, trade them through workgroup memory, and write
// along dst's rows, so that both sides move whole cache lines. When WIDE, a
// block is four quads. Otherwise its words lie a quarter of a tile apart, so that
// next-door threads still touch next-door words.
//
// p.axes are dst's innermost, src's innermost, and then the rest.

var<workgroup> blocks: array<array<vec4u, THREADS>, 4>;

// slot keeps both a row and a column of blocks off each other's memory banks.
fn slot(block: vec2u) -> u32 {
    let i = block.y * p.across + block.x;
    return i ^ (i / max(p.across, 8u) % 8u);
}

// load_row reads a block's row from a row of src of which count words are left.
fn load_row(at: u32, count: u32, gap: u32) -> vec4u {
    if WIDE == 1u {
        return src_load_bits(at, count);
    }
    var v = vec4u();
    if count > 0u { v.x = src_bits(at); }
    if count > gap { v.y = src_bits(at + gap); }
    if count > 2u * gap { v.z = src_bits(at + 2u * gap); }
    if count > 3u * gap { v.w = src_bits(at + 3u * gap); }
    return v;
}

fn store_row(at: u32, count: u32, gap: u32, v: vec4u) {
    if WIDE == 1u {
        dst_store_bits(at, count, v);
        return;
    }
    if count > 0u { dst_set_bits(at, v.x); }
    if count > gap { dst_set_bits(at + gap, v.y); }
    if count > 2u * gap { dst_set_bits(at + 2u * gap, v.z); }
    if count > 3u * gap { dst_set_bits(at + 3u * gap, v.w); }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let tile = group_index(wid, groups);
    if tile >= p.count {
        return;
    }
    // x runs along src's rows and y along dst's.
    let size = vec2u(p.axes[1].x, p.axes[0].x);
    let shape = vec2u(p.across, THREADS / p.across);
    let counts = (size + 4u * shape - 1u) / (4u * shape);
    let corner = 4u * shape * vec2u(tile / counts.y % counts.x, tile % counts.y);
    var base = vec2u();
    var rest = tile / counts.y / counts.x;
    for (var axis = 2u; axis < p.rank; axis++) {
        base += rest % p.axes[axis].x * p.axes[axis].yz;
        rest /= p.axes[axis].x;
    }
    let pitch = 1u + 3u * WIDE;                     // from block to block
    let gap = select(shape, vec2u(1u), WIDE == 1u); // from word to word of a block

    let read = vec2u(thread % shape.x, thread / shape.x);
    let r = corner + pitch * read;
    let rows = r.y + gap.y * vec4u(0u, 1u, 2u, 3u);
    let src = base.x + rows * p.axes[0].y + r.x;
    let count = left(size.x, r.x) * vec4u(rows < vec4u(size.y));
    let a = load_row(src.x, count.x, gap.x);
    let b = load_row(src.y, count.y, gap.x);
    let c = load_row(src.z, count.z, gap.x);
    let d = load_row(src.w, count.w, gap.x);
    let mine = slot(read);
    blocks[0][mine] = vec4u(a.x, b.x, c.x, d.x);
    blocks[1][mine] = vec4u(a.y, b.y, c.y, d.y);
    blocks[2][mine] = vec4u(a.z, b.z, c.z, d.z);
    blocks[3][mine] = vec4u(a.w, b.w, c.w, d.w);
    workgroupBarrier();

    let written = vec2u(thread / shape.y, thread % shape.y);
    let w = corner + pitch * written;
    for (var i = 0u; i < 4u; i++) {
        let row = w.x + i * gap.x;
        store_row(base.y + row * p.axes[1].z + w.y, select(0u, left(size.y, w.y), row < size.x), gap.y, blocks[i][slot(written)]);
    }
}
