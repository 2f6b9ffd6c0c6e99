// What the two attention kernels share: a running softmax of four queries. Follows tensor.wgsl.
// When a larger score turns up, the sums so far are scaled down to it, so no score is kept.
//
// Queries are numbered position * share + head, share being the query heads to a
// key head, so that those heads read their keys together. The first position sees
// p.reach keys, and each later one sees one more, up to p.kv_len.
//
// With several splits, a workgroup walks only one stretch of the keys and leaves
// its sums, peak and total for attention_merge.wgsl.

const LARGEST = 1e38; // scores saturate here, so that their differences are finite

// heads_of numbers four successive queries as q and dst number their heads.
fn heads_of(query: u32, batch: u32, kv_head: u32) -> vec4u {
    let four = query + vec4u(0u, 1u, 2u, 3u);
    return ((batch * p.seq + four / p.share) * p.kv_heads + kv_head) * p.share + four % p.share;
}

// ends_of gives how many keys each of four successive queries sees, up to end.
fn ends_of(query: u32, end: u32) -> vec4u {
    return min(p.reach + (query + vec4u(0u, 1u, 2u, 3u)) / p.share, vec4u(end));
}

fn peek_queries(at: vec4u) -> mat4x4f {
    return mat4x4f(q_peek(at.x), q_peek(at.y), q_peek(at.z), q_peek(at.w));
}

// masked_key saturates the scores of one key, and gives hidden ones less than any other.
fn masked_key(score: vec4f, key: u32, ends: vec4u) -> vec4f {
    let finite = select(score, sign(score) * LARGEST, abs(score) > vec4f(LARGEST));
    return select(vec4f(-2.0 * LARGEST), finite, vec4u(key) < ends);
}

// A block of scores or weights has a column for each of four keys.
fn masked(s: mat4x4f, key: u32, ends: vec4u) -> mat4x4f {
    return mat4x4f(masked_key(s[0], key, ends), masked_key(s[1], key + 1u, ends),
                   masked_key(s[2], key + 2u, ends), masked_key(s[3], key + 3u, ends));
}

fn largest(s: mat4x4f) -> vec4f { return max(max(s[0], s[1]), max(s[2], s[3])); }

fn summed(s: mat4x4f) -> vec4f { return (s[0] + s[1]) + (s[2] + s[3]); }

fn weights_of(s: mat4x4f, top: vec4f) -> mat4x4f {
    return mat4x4f(exp2((s[0] - top) * p.scale), exp2((s[1] - top) * p.scale),
                   exp2((s[2] - top) * p.scale), exp2((s[3] - top) * p.scale));
}

fn scaled(m: mat4x4f, by: vec4f) -> mat4x4f {
    return mat4x4f(m[0] * by, m[1] * by, m[2] * by, m[3] * by);
}

// keep_stats lets the first lanes store the peaks and totals of the queries that are live.
fn keep_stats(heads: vec4u, live: u32, lane: u32, peak: vec4f, total: vec4f) {
    if (p.splits > 1u) & (lane < min(live, 4u)) {
        stats_set(2u * heads[lane], peak[lane]);
        stats_set(2u * heads[lane] + 1u, total[lane]);
    }
}

// keep_sums stores four columns of those queries, divided by their totals if there is nothing to merge.
fn keep_sums(heads: vec4u, live: u32, column: u32, sums: mat4x4f, total: vec4f) {
    let count = left(p.head_dim, column);
    let at = heads * p.head_dim + column;
    let y = transpose(scaled(sums, select(1.0 / total, vec4f(1.0), p.splits > 1u)));
    if live > 0u { dst_store(at.x, count, y[0]); }
    if live > 1u { dst_store(at.y, count, y[1]); }
    if live > 2u { dst_store(at.z, count, y[2]); }
    if live > 3u { dst_store(at.w, count, y[3]); }
}
