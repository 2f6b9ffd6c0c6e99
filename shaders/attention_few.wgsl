// Attention for few queries, as in decoding, where reading the keys is all the cost.
// Follows softmax.wgsl.
//
// A workgroup takes four queries that share a key head. Its THREADS form teams of LANES,
// each thread with four columns of a head. A team takes four keys at a turn straight into
// its registers, and is a split of its own.

const TEAMS = THREADS / LANES;

// [team][key][lane], a quad for the four queries. The spare lane staggers the memory banks.
var<workgroup> products: array<array<array<vec4f, (LANES + 1u)>, 4>, TEAMS>;
var<workgroup> scores: array<array<array<f32, 4>, 4>, TEAMS>;

fn scores_of(team: u32, key: u32) -> vec4f {
    return vec4f(scores[team][key][0], scores[team][key][1], scores[team][key][2], scores[team][key][3]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let queries = p.seq * p.share;
    let query_tiles = (queries + 3u) / 4u;
    let group = group_index(wid, groups);
    let query = group % query_tiles * 4u;
    let kv_head = group / query_tiles % p.kv_heads;
    let batch = group / (query_tiles * p.kv_heads) % p.batch;
    let stretch = group / (query_tiles * p.kv_heads * p.batch);
    if stretch * TEAMS >= p.splits {
        return;
    }
    let lane = thread % LANES;
    let team = thread / LANES;
    let end = min(min(p.reach + p.seq - 1u, p.kv_len), (stretch + 1u) * p.split_len);
    let ends = ends_of(query, end);
    let count = left(p.head_dim, 4u * lane);
    let stride = p.kv_heads * p.head_dim;
    let kv_at = batch * p.capacity * stride + kv_head * p.head_dim + 4u * lane;
    let heads = heads_of(query, batch, kv_head);
    let q = transpose(trimmed(peek_queries(heads * p.head_dim + 4u * lane), 4u, count));

    var peak = vec4f(-LARGEST);
    var total = vec4f();
    var sums = mat4x4f();
    for (var first = stretch * p.split_len; first < end; first += 4u * TEAMS) {
        let key = first + 4u * team;
        let k = k_peek_block(kv_at + key * stride, stride);
        let v = v_peek_block(kv_at + key * stride, stride);
        let mine = add_outers(mat4x4f(), transpose(trimmed(k, 4u, count)), q);
        products[team][0][lane] = mine[0];
        products[team][1][lane] = mine[1];
        products[team][2][lane] = mine[2];
        products[team][3][lane] = mine[3];
        workgroupBarrier();
        if lane < 16u {
            var score = 0.0;
            for (var i = 0u; i < LANES; i++) {
                score += products[team][lane / 4u][i][lane % 4u];
            }
            scores[team][lane / 4u][lane % 4u] = score;
        }
        workgroupBarrier();

        let s = masked(mat4x4f(scores_of(team, 0u), scores_of(team, 1u), scores_of(team, 2u), scores_of(team, 3u)), key, ends);
        let top = max(peak, largest(s));
        let fade = exp2((peak - top) * p.scale);
        let weights = weights_of(s, top);
        peak = top;
        total = total * fade + summed(weights);
        sums = add_outers(scaled(sums, fade), trimmed(v, left(end, key), count), weights);
    }
    let splits = heads * p.splits + stretch * TEAMS + team;
    keep_stats(splits, left(queries, query), lane, peak, total);
    keep_sums(splits, left(queries, query), 4u * lane, sums, total);
}
