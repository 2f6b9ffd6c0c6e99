// Attention for many queries. Follows softmax.wgsl.
//
// A workgroup takes TILE queries that share a key head and walks their keys, TILE
// at a time. Its threads form a SIDE x SIDE grid. Each holds the scores of four
// queries for four keys, and the sums of those queries for four columns of each
// of the CHUNKS tiles that cover a head. It fetches its block of the next tile
// while it works on the present one.

const TILE = 4u * SIDE;

// The two factors of a product, in blocks: [factor][term / 4][column][quad ^ (term / 4)].
// The exclusive or keeps stores off each other's memory banks.
var<workgroup> tiles: array<array<array<array<vec4f, SIDE>, 4>, SIDE>, 2>;

fn put(factor: u32, terms: u32, quad: u32, block: mat4x4f) {
    let slot = (quad ^ terms) % SIDE;
    tiles[factor][terms][0][slot] = block[0];
    tiles[factor][terms][1][slot] = block[1];
    tiles[factor][terms][2][slot] = block[2];
    tiles[factor][terms][3][slot] = block[3];
}

// take returns a block with a column for each term. One that was put with its terms down the columns is turned.
fn take(factor: u32, terms: u32, quad: u32, turned: bool) -> mat4x4f {
    let slot = (quad ^ terms) % SIDE;
    let block = mat4x4f(tiles[factor][terms][0][slot], tiles[factor][terms][1][slot],
                        tiles[factor][terms][2][slot], tiles[factor][terms][3][slot]);
    if turned {
        return transpose(block);
    }
    return block;
}

fn add_blocks(sum: mat4x4f, terms: u32, place: vec2u, turned: bool) -> mat4x4f {
    return add_outers(sum, take(1u, terms, place.x, turned), take(0u, terms, place.y, turned));
}

fn add_four_blocks(start: mat4x4f, terms: u32, place: vec2u, turned: bool) -> mat4x4f {
    let sum = add_blocks(add_blocks(start, terms, place, turned), terms + 1u, place, turned);
    return add_blocks(add_blocks(sum, terms + 2u, place, turned), terms + 3u, place, turned);
}

// add_product adds this thread's block of the tiles' product. Its columns come from factor 1, and
// the four queries of factor 0 run down each. Large tiles take a quarter longer as a loop, on an H100.
fn add_product(start: mat4x4f, place: vec2u, turned: bool) -> mat4x4f {
    var sum = start;
    if SIDE == 16u {
        sum = add_four_blocks(add_four_blocks(sum, 0u, place, turned), 4u, place, turned);
        return add_four_blocks(add_four_blocks(sum, 8u, place, turned), 12u, place, turned);
    }
    for (var terms = 0u; terms < SIDE; terms++) {
        sum = add_blocks(sum, terms, place, turned);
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
    let q_at = heads_of(first + 4u * fetch.y, batch, kv_head) * p.head_dim + 4u * fetch.x;
    let stride = p.kv_heads * p.head_dim;
    let kv_at = (batch * p.capacity + 4u * fetch.y) * stride + kv_head * p.head_dim + 4u * fetch.x;

    let place = grid_place(thread, SIDE);
    let query = first + 4u * place.y;
    let ends = ends_of(query, end);

    var peak = vec4f(-LARGEST);
    var total = vec4f();
    var sums = array<mat4x4f, CHUNKS>();
    var next_q = peek_queries(q_at);
    var next = k_peek_block(kv_at + split * p.split_len * stride, stride);
    for (var key = split * p.split_len; key < end; key += TILE) {
        let at = kv_at + key * stride;

        var s = mat4x4f();
        for (var chunk = 0u; chunk < CHUNKS; chunk++) {
            let count = left(p.head_dim, chunk * TILE + 4u * fetch.x);
            put(0u, fetch.x, fetch.y, trimmed(next_q, 4u, count));
            put(1u, fetch.x, fetch.y, trimmed(next, 4u, count));
            workgroupBarrier();
            if CHUNKS > 1u {
                next_q = peek_queries(q_at + (chunk + 1u) % CHUNKS * TILE);
            }
            if chunk + 1u < CHUNKS {
                next = k_peek_block(at + (chunk + 1u) * TILE, stride);
            } else {
                next = v_peek_block(at, stride);
            }
            s = add_product(s, place, true);
            workgroupBarrier();
        }

        s = masked(s, key + 4u * place.x, ends);
        let top = max(peak, across_row(largest(s), place, true));
        let fade = exp2((peak - top) * p.scale);
        let weights = weights_of(s, top);
        peak = top;
        total = total * fade + summed(weights);
        put(0u, place.x, place.y, weights);

        for (var chunk = 0u; chunk < CHUNKS; chunk++) {
            put(1u, fetch.y, fetch.x, trimmed(next, left(end, key + 4u * fetch.y), left(p.head_dim, chunk * TILE + 4u * fetch.x)));
            workgroupBarrier();
            if chunk + 1u < CHUNKS {
                next = v_peek_block(at + (chunk + 1u) * TILE, stride);
            } else {
                next = k_peek_block(at + TILE * stride, stride);
            }
            sums[chunk] = add_product(scaled(sums[chunk], fade), place, false);
            workgroupBarrier();
        }
    }
    total = across_row(total, place, false);

    let heads = heads_of(query, batch, kv_head) * p.splits + split;
    keep_stats(heads, left(queries, query), place.x, peak, total);
    for (var chunk = 0u; chunk < CHUNKS; chunk++) {
        keep_sums(heads, left(queries, query), chunk * TILE + 4u * place.x, sums[chunk], total);
    }
}
