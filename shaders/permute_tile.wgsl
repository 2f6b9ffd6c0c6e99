// Permute when the innermost axis moves: a transpose of the innermost axes of src
// and dst, repeated over the others. Follows tensor.wgsl.
//
// A tile is THREADS blocks of 4 x 4 words. Threads read blocks along src's rows,
// transpose them in registers, trade them through workgroup memory, and write
// along dst's rows, so that both sides move whole cache lines.

struct Params {
    axes: array<vec4u, 8>, // size, stride in src, stride in dst; dst's innermost, src's innermost, the rest
    rank: u32, dst: u32, src: u32,
    tiles: u32,
    across: u32, // blocks along a tile's rows in src: a power of two
}
@group(0) @binding(4) var<uniform> p: Params;

var<workgroup> blocks: array<array<vec4u, THREADS>, 4>;

// slot keeps both a row and a column of blocks off each other's memory banks.
fn slot(block: vec2u) -> u32 {
    let i = block.y * p.across + block.x;
    return i ^ (i / max(p.across, 8u) % 8u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    // x runs along src's rows and y along dst's.
    let size = vec2u(p.axes[1].x, p.axes[0].x);
    let src_stride = p.axes[0].y;
    let dst_stride = p.axes[1].z;
    let shape = vec2u(p.across, THREADS / p.across);
    let counts = (size + 4u * shape - 1u) / (4u * shape);
    let read = vec2u(thread % shape.x, thread / shape.x);
    let written = vec2u(thread / shape.y, thread % shape.y);
    let read_slot = slot(read);
    let written_slot = slot(written);

    let first = group_index(wid, groups) * TILES;
    for (var tile = first; tile < min(first + TILES, p.tiles); tile++) {
        let corner = shape * vec2u(tile / counts.y % counts.x, tile % counts.y);
        var base = vec2u(p.src, p.dst);
        var rest = tile / counts.y / counts.x;
        for (var axis = 2u; axis < p.rank; axis++) {
            base += rest % p.axes[axis].x * p.axes[axis].yz;
            rest /= p.axes[axis].x;
        }

        let r = 4u * (corner + read);
        let src = base.x + r.y * src_stride + r.x;
        let count = left(size.x, r.x);
        let a = load_bits(src, select(0u, count, r.y < size.y));
        let b = load_bits(src + src_stride, select(0u, count, r.y + 1u < size.y));
        let c = load_bits(src + 2u * src_stride, select(0u, count, r.y + 2u < size.y));
        let d = load_bits(src + 3u * src_stride, select(0u, count, r.y + 3u < size.y));
        blocks[0][read_slot] = vec4u(a.x, b.x, c.x, d.x);
        blocks[1][read_slot] = vec4u(a.y, b.y, c.y, d.y);
        blocks[2][read_slot] = vec4u(a.z, b.z, c.z, d.z);
        blocks[3][read_slot] = vec4u(a.w, b.w, c.w, d.w);
        workgroupBarrier();

        let w = 4u * (corner + written);
        for (var i = 0u; i < 4u; i++) {
            store_bits(base.y + (w.x + i) * dst_stride + w.y, select(0u, left(size.y, w.y), w.x + i < size.x),
                       blocks[i][written_slot]);
        }
        workgroupBarrier();
    }
}
