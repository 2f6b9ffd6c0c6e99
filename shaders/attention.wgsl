// Attention by online softmax. Follows tensor.wgsl.
//
// A workgroup takes TILE queries that share a key head and walks their keys, TILE
// at a time. Its threads form a SIDE x SIDE grid. Each holds the scores of four
// queries for four keys, and the sums of those queries for four columns of each
// of the CHUNKS tiles that cover a head. When a larger score turns up, the sums
// so far are scaled down to it, so no score outlives its tile.
//
// Queries are numbered position * share + head, share being the query heads to a
// key head: grouped heads then fill a tile even when decoding one token.
//
// With several splits, a workgroup walks only one stretch of the keys and leaves
// its sums, peak and total for attention_merge.wgsl.
//
// The first position sees p.reach keys, and each later one sees one more, up to p.kv_len.

const TILE = 4u * SIDE;
const LARGEST = 1e38; // scores saturate here, so that their differences are finite

// The two factors of a product: [factor][term / 4][term % 4][quad ^ (term / 4)].
// The exclusive or keeps transposed stores off each other's memory banks.
var<workgroup> tiles: array<array<array<array<vec4f, SIDE>, 4>, SIDE>, 2>;

// put stores a block whose columns are four successive terms.
fn put(factor: u32, terms: u32, quad: u32, block: mat4x4f) {
    let slot = (quad ^ terms) % SIDE;
    tiles[factor][terms][0][slot] = block[0];
    tiles[factor][terms][1][slot] = block[1];
    tiles[factor][terms][2][slot] = block[2];
    tiles[factor][terms][3][slot] = block[3];
}

// add_product adds this thread's block of the tiles' product. Its columns come
// from factor 1, and the four queries of factor 0 run down each.
fn add_product(start: mat4x4f, place: vec2u) -> mat4x4f {
    var sum = start;
    for (var terms = 0u; terms < SIDE; terms++) {
        let a = (place.y ^ terms) % SIDE;
        let b = (place.x ^ terms) % SIDE;
        sum = add_outer(sum, tiles[1][terms][0][b], tiles[0][terms][0][a]);
        sum = add_outer(sum, tiles[1][terms][1][b], tiles[0][terms][1][a]);
        sum = add_outer(sum, tiles[1][terms][2][b], tiles[0][terms][2][a]);
        sum = add_outer(sum, tiles[1][terms][3][b], tiles[0][terms][3][a]);
    }
    return sum;
}

// across_row gives the maximum or the sum of x over a row of the grid.
fn across_row(x: vec4f, place: vec2u, maximum: bool) -> vec4f {
    tiles[0][place.x][0][(place.x ^ place.y) % SIDE] = x;
    workgroupBarrier();
    var all = tiles[0][0][0][place.y];
    for (var i = 1u; i < SIDE; i++) {
        let other = tiles[0][i][0][(i ^ place.y) % SIDE];
        all = select(all + other, max(all, other), maximum);
    }
    workgroupBarrier();
    return all;
}

// masked saturates the scores of one key, and gives hidden ones less than any other.
fn masked(score: vec4f, key: u32, ends: vec4u) -> vec4f {
    let finite = select(score, sign(score) * LARGEST, abs(score) > vec4f(LARGEST));
    return select(vec4f(-2.0 * LARGEST), finite, vec4u(key) < ends);
}

fn scaled(m: mat4x4f, by: vec4f) -> mat4x4f {
    return mat4x4f(m[0] * by, m[1] * by, m[2] * by, m[3] * by);
}

// heads_of numbers four successive queries as q and dst number their heads.
fn heads_of(query: u32, batch: u32, kv_head: u32) -> vec4u {
    let four = query + vec4u(0u, 1u, 2u, 3u);
    return ((batch * p.seq + four / p.share) * p.kv_heads + kv_head) * p.share + four % p.share;
}

@compute @workgroup_size(SIDE * SIDE)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let queries = p.seq * p.share;
    let query_tiles = (queries + TILE - 1u) / TILE;
    let group = group_index(wid, groups);
    let kv_head = group % p.kv_heads;
    let batch = group / p.kv_heads % p.batch;
    let split = group / (p.kv_heads * p.batch) % p.splits;
    let turn = group / (p.kv_heads * p.batch * p.splits);
    if turn >= query_tiles {
        return;
    }
    // Late queries see the most keys, so they start first.
    let first = (query_tiles - 1u - turn) * TILE;
    let last_position = (min(first + TILE, queries) - 1u) / p.share;
    let end = min(min(p.reach + last_position, p.kv_len), (split + 1u) * p.split_len);

    // For fetching, threads lie along the rows of q, k and v.
    let fetch = vec2u(thread % SIDE, thread / SIDE);
    let q_at = heads_of(first + 4u * fetch.y, batch, kv_head) * p.head_dim;
    let q_live = vec4u(first + 4u * fetch.y + vec4u(0u, 1u, 2u, 3u) < vec4u(queries));
    let stride = p.kv_heads * p.head_dim;
    let kv_at = batch * p.capacity * stride + kv_head * p.head_dim;

    let place = grid_place(thread, SIDE);
    let query = first + 4u * place.y;
    let ends = min(p.reach + (query + vec4u(0u, 1u, 2u, 3u)) / p.share, vec4u(end));

    var peak = vec4f(-LARGEST);
    var total = vec4f();
    var sums = array<mat4x4f, CHUNKS>();
    for (var key = split * p.split_len; key < end; key += TILE) {
        let rows = left(end, key + 4u * fetch.y);
        let at = kv_at + (key + 4u * fetch.y) * stride;

        var s = mat4x4f();
        for (var chunk = 0u; chunk < CHUNKS; chunk++) {
            let column = chunk * TILE + 4u * fetch.x;
            let count = left(p.head_dim, column);
            let q = mat4x4f(
                q_load(q_at.x + column, count * q_live.x),
                q_load(q_at.y + column, count * q_live.y),
                q_load(q_at.z + column, count * q_live.z),
                q_load(q_at.w + column, count * q_live.w),
            );
            let k = k_load_block(at + column, stride, rows, count);
            put(0u, fetch.x, fetch.y, transpose(q));
            put(1u, fetch.x, fetch.y, transpose(k));
            workgroupBarrier();
            s = add_product(s, place);
            workgroupBarrier();
        }
        var v = v_load_block(at + 4u * fetch.x, stride, rows, left(p.head_dim, 4u * fetch.x));

        let mine = key + 4u * place.x;
        s = mat4x4f(masked(s[0], mine, ends), masked(s[1], mine + 1u, ends),
                    masked(s[2], mine + 2u, ends), masked(s[3], mine + 3u, ends));
        let top = max(peak, across_row(max(max(s[0], s[1]), max(s[2], s[3])), place, true));
        let fade = exp2((peak - top) * p.scale);
        let weights = mat4x4f(exp2((s[0] - top) * p.scale), exp2((s[1] - top) * p.scale),
                              exp2((s[2] - top) * p.scale), exp2((s[3] - top) * p.scale));
        peak = top;
        total = total * fade + ((weights[0] + weights[1]) + (weights[2] + weights[3]));
        put(0u, place.x, place.y, weights);

        for (var chunk = 0u; chunk < CHUNKS; chunk++) {
            put(1u, fetch.y, fetch.x, v);
            workgroupBarrier();
            if chunk + 1u < CHUNKS {
                let column = (chunk + 1u) * TILE + 4u * fetch.x;
                v = v_load_block(at + column, stride, rows, left(p.head_dim, column));
            }
            sums[chunk] = add_product(scaled(sums[chunk], fade), place);
            workgroupBarrier();
        }
    }
    total = across_row(total, place, false);

    let heads = heads_of(query, batch, kv_head) * p.splits + split;
    let live = left(queries, query);
    var norm = 1.0 / total;
    if p.splits > 1u {
        norm = vec4f(1.0);
        if place.x < min(live, 4u) {
            stats_set(2u * heads[place.x], peak[place.x]);
            stats_set(2u * heads[place.x] + 1u, total[place.x]);
        }
    }
    for (var chunk = 0u; chunk < CHUNKS; chunk++) {
        let column = chunk * TILE + 4u * place.x;
        let count = left(p.head_dim, column);
        let at = heads * p.head_dim + column;
        let y = transpose(scaled(sums[chunk], norm));
        if live > 0u { dst_store(at.x, count, y[0]); }
        if live > 1u { dst_store(at.y, count, y[1]); }
        if live > 2u { dst_store(at.z, count, y[2]); }
        if live > 3u { dst_store(at.w, count, y[3]); }
    }
}
