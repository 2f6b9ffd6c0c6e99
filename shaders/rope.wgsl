// Rotary position embedding of q and k in one dispatch. Follows tensor.wgsl.
//
// A thread owns two runs of LANES elements of one token, and turns them in HEADS
// successive heads, k's following q's. The runs lie half a span apart, so that
// next-door threads touch next-door memory; interleaved, each quad holds two whole
// pairs. Elements that are only copied are shared out likewise, and in place the
// host leaves them out.

const LANES = 1u + 3u * WIDE;

// Where ANGLES come from.
const TABLES = 0u; // cosines at p.angles_a, sines at p.angles_b
const PAIRS = 1u;  // cos, sin, cos, sin... at p.angles_a
const PHASE = 2u;  // each pair's step in 2^-32 turns: whole part at p.angles_a, fraction at p.angles_b

struct Params {
    q: u32, k: u32, dst_q: u32, dst_k: u32, angles_a: u32, angles_b: u32,
    tokens: u32, seq: u32, start_pos: u32, q_heads: u32, kv_heads: u32, head_dim: u32,
    pairs: u32,     // rotary pairs in a head
    half_span: u32, // equal to pairs when interleaved
    interleaved: u32,
    head_threads: u32,
}
@group(0) @binding(2) var<storage, read_write> doubles: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> shared_words: array<atomic<u32>>;
@group(0) @binding(4) var<uniform> p: Params;

// load_elements gives the bits of LANES elements of the tensor at base.
fn load_elements(base: u32, i: u32) -> vec4u {
    if HALF == 0u {
        return load_bits(base + i, LANES);
    }
    if WIDE == 1u {
        return vec4u(doubles[base / 2u + i / 4u], 0u, 0u);
    }
    return vec4u((atomicLoad(&shared_words[base + i / 2u]) >> (i % 2u * 16u)) & 0xffffu, 0u, 0u, 0u);
}

fn store_elements(base: u32, i: u32, bits: vec4u) {
    if HALF == 0u {
        store_bits(base + i, LANES, bits);
    } else if WIDE == 1u {
        doubles[base / 2u + i / 4u] = bits.xy;
    } else {
        // The other half of the word may be another thread's.
        let shift = i % 2u * 16u;
        atomicAnd(&shared_words[base + i / 2u], ~(0xffffu << shift));
        atomicOr(&shared_words[base + i / 2u], (bits.x & 0xffffu) << shift);
    }
}

fn decode(bits: vec4u) -> vec4f {
    if HALF == 1u {
        return vec4f(unpack2x16float(bits.x), unpack2x16float(bits.y));
    }
    return bitcast<vec4f>(bits);
}

fn encode(x: vec4f) -> vec4u {
    if HALF == 1u {
        return vec4u(pack2x16float(x.xy), pack2x16float(x.zw), 0u, 0u);
    }
    return bitcast<vec4u>(x);
}

// unzip parts neighbours into first and second members; zip undoes it.
fn unzip(x: mat2x4f) -> mat2x4f {
    if WIDE == 0u {
        return x;
    }
    return mat2x4f(vec4f(x[0].xz, x[1].xz), vec4f(x[0].yw, x[1].yw));
}

fn zip(x: mat2x4f) -> mat2x4f {
    if WIDE == 0u {
        return x;
    }
    return mat2x4f(vec4f(x[0].xy, x[1].xy).xzyw, vec4f(x[0].zw, x[1].zw).xzyw);
}

// cos_sin takes a phase in 2^-32 turns. WGSL's own cos and sin may be off by
// 5e-4; within an eighth of a turn of an axis, these Taylor series are off by 3e-8.
fn cos_sin(phase: vec4u) -> mat2x4f {
    let axis = (phase + 0x20000000u) >> vec4u(30u);
    let x = vec4f(bitcast<vec4i>(phase - (axis << vec4u(30u)))) * 1.4629180792671596e-9; // 2 pi / 2^32
    let xx = x * x;
    let c = 1.0 + xx * (-0.5 + xx * (1.0 / 24.0 + xx * (-1.0 / 720.0 + xx * (1.0 / 40320.0))));
    let s = x + x * xx * (-1.0 / 6.0 + xx * (1.0 / 120.0 + xx * (-1.0 / 5040.0 + xx * (1.0 / 362880.0))));
    let odd = axis % 2u == vec4u(1u);
    let flip = select(vec4f(1.0), vec4f(-1.0), axis >= vec4u(2u));
    return mat2x4f(select(c, -s, odd) * flip, select(s, c, odd) * flip);
}

// columns reads from a row of a table the entries of a thread's pairs.
fn columns(row: u32, pair: u32) -> vec4u {
    if WIDE == 1u && p.interleaved == 1u {
        return vec4u(doubles[row / 2u + pair / 4u], doubles[row / 2u + (pair + p.pairs) / 4u]);
    }
    return load_bits(row + pair, LANES);
}

// angles gives the cosines and sines for the runs that start at these elements.
fn angles(position: u32, pair: u32, runs: vec2u) -> mat2x4f {
    let row = position * p.pairs;
    if ANGLES == TABLES {
        return mat2x4f(bitcast<vec4f>(columns(p.angles_a + row, pair)), bitcast<vec4f>(columns(p.angles_b + row, pair)));
    }
    if ANGLES == PAIRS {
        let at = p.angles_a + 2u * row + select(2u * pair + vec2u(0u, LANES), runs, p.interleaved == 1u);
        return unzip(mat2x4f(load(at.x, LANES), load(at.y, LANES)));
    }
    // Whole turns overflow out of the integer product, exactly.
    let whole = columns(p.angles_a, pair) * position;
    return cos_sin(whole + vec4u(bitcast<vec4f>(columns(p.angles_b, pair)) * f32(position)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let item = group_index(wid, groups) * THREADS + thread;
    let heads = p.q_heads + p.kv_heads;
    let bundles = (heads + HEADS - 1u) / HEADS;
    let pair = item % p.head_threads * LANES;
    let bundle = item / p.head_threads % bundles;
    let token = item / p.head_threads / bundles;
    if token >= p.tokens {
        return;
    }
    let interleaved = p.interleaved == 1u;
    var runs = pair + vec2u(0u, p.half_span);
    if pair >= p.half_span {
        runs = pair + vec2u(p.half_span, p.head_threads * LANES);
    } else if WIDE == 0u && interleaved {
        runs = 2u * pair + vec2u(0u, 1u);
    }
    let whole = runs.y < p.head_dim; // an odd head ends in half a pair

    var turn = mat2x4f();
    if pair < p.pairs {
        turn = angles(p.start_pos + token % p.seq, pair, runs);
    }
    for (var head = bundle * HEADS; head < min((bundle + 1u) * HEADS, heads); head++) {
        let is_k = head >= p.q_heads;
        let src = select(p.q, p.k, is_k);
        let dst = select(p.dst_q, p.dst_k, is_k);
        let at = select(token * p.q_heads + head, token * p.kv_heads + head - p.q_heads, is_k) * p.head_dim;

        var a = load_elements(src, at + runs.x);
        var b = load_elements(src, at + select(runs.x, runs.y, whole));
        if pair < p.pairs {
            var x = mat2x4f(decode(a), decode(b));
            if interleaved { x = unzip(x); }
            x = mat2x4f(x[0] * turn[0] - x[1] * turn[1], x[0] * turn[1] + x[1] * turn[0]);
            if interleaved { x = zip(x); }
            a = encode(x[0]);
            b = encode(x[1]);
        }
        store_elements(dst, at + runs.x, a);
        if whole {
            store_elements(dst, at + runs.y, b);
        }
    }
}
