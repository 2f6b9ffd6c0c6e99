// Lays cuts from the signals in src end to end in dst. A workgroup fills a tile of
// dst. Most tiles lie inside one signal, and are a plain copy.
//
// The table has four words for each cut: the value of dst that it starts at, the
// value of src that its signal starts at, the signal's rows, and its first row.
// A last word is the length of dst.
//
// Defines: THREADS, the workgroup size; TILE, a multiple of that.

// The values that a thread moves. Their loads are in flight together.
const SHARE = TILE / THREADS;

// The edges, as kernels.Edge numbers them.
const ZERO = 0u;
const REFLECT = 1u;
const SYMMETRIC = 2u;

// The cut that holds value i of dst, which is no earlier than first.
fn find(i: u32, first: u32) -> u32 {
    var low = first;
    var high = p.cuts;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        let before = table_bits(4u * middle) <= i;
        low = select(low, middle, before);
        high = select(middle, high, before);
    }
    return low;
}

// The row that stands for a row outside a signal of n.
fn inside(row: i32, n: u32) -> u32 {
    if p.edge == REFLECT {
        let period = max(2u * n - 2u, 1u);
        let folded = u32(abs(row)) % period;
        return min(folded, period - folded);
    }
    if p.edge == SYMMETRIC {
        let folded = u32(max(row, -1 - row)) % (2u * n);
        return min(folded, 2u * n - 1u - folded);
    }
    return min(u32(max(row, 0)), n - 1u);
}

fn value(i: u32, cut: u32) -> u32 {
    let offset = i - table_bits(4u * cut);
    let n = table_bits(4u * cut + 2u);
    let row = bitcast<i32>(table_bits(4u * cut + 3u)) + i32(offset / p.width);
    let v = src_bits(table_bits(4u * cut + 1u) + inside(row, n) * p.width + offset % p.width);
    return select(v, 0u, (p.edge == ZERO) & (u32(row) >= n));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tile = (wid.x + wid.y * groups.x) * TILE;
    if tile >= p.n {
        return;
    }
    var cut = find(tile, 0u);
    let offset = tile - table_bits(4u * cut);
    let row = bitcast<i32>(table_bits(4u * cut + 3u)) + i32(offset / p.width);
    let rows = (offset % p.width + TILE - 1u) / p.width + 1u;
    if (tile + TILE <= table_bits(4u * cut + 4u)) & (row >= 0) & (u32(row) + rows <= table_bits(4u * cut + 2u)) {
        let at = table_bits(4u * cut + 1u) + u32(row) * p.width + offset % p.width + lane;
        var v: array<u32, SHARE>;
        for (var k = 0u; k < SHARE; k++) {
            v[k] = src_bits(at + k * THREADS);
        }
        for (var k = 0u; k < SHARE; k++) {
            dst_set_bits(tile + lane + k * THREADS, v[k]);
        }
        return;
    }
    for (var i = tile + lane; i < min(tile + TILE, p.n); i += THREADS) {
        if i >= table_bits(4u * cut + 4u) {
            cut = find(i, cut);
        }
        dst_set_bits(i, value(i, cut));
    }
}
