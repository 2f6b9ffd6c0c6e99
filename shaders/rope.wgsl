// Rotary position embedding of q and k in one dispatch. Follows tensor.wgsl.
//
// A thread owns two runs of LANES elements of one token, and turns them in HEADS
// successive heads, k's following q's. The runs lie half a span apart, so that
// next-door threads touch next-door memory; interleaved, each quad holds two whole
// pairs. Elements that are only copied are shared out likewise, and in place the
// host leaves them out.

const LANES = 1u + 3u * WIDE;

// Where ANGLES come from.
const TABLES = 0u; // cosines in angles_a, sines in angles_b
const PAIRS = 1u;  // cos, sin, cos, sin... in angles_a
const PHASE = 2u;  // each pair's step in 2^-32 turns: whole part in angles_a, fraction in angles_b

// load_elements gives the bits of LANES elements of q or k.
fn load_elements(is_k: bool, i: u32) -> vec4u {
    if HALF == 0u {
        if is_k { return k_load_bits(i, LANES); }
        return q_load_bits(i, LANES);
    }
    if WIDE == 1u {
        if is_k { return vec4u(k_bits2(i / 4u), 0u, 0u); }
        return vec4u(q_bits2(i / 4u), 0u, 0u);
    }
    var word = 0u;
    if is_k { word = k_bits(i / 2u); } else { word = q_bits(i / 2u); }
    return vec4u((word >> (i % 2u * 16u)) & 0xffffu, 0u, 0u, 0u);
}

fn store_elements(is_k: bool, i: u32, bits: vec4u) {
    if HALF == 0u {
        if is_k { dst_k_store_bits(i, LANES, bits); } else { dst_q_store_bits(i, LANES, bits); }
    } else if WIDE == 1u {
        if is_k { dst_k_set_bits2(i / 4u, bits.xy); } else { dst_q_set_bits2(i / 4u, bits.xy); }
    } else {
        if is_k { dst_k_set_half(i, bits.x); } else { dst_q_set_half(i, bits.x); }
    }
}

// load_runs gives both of a thread's runs from one branch, so that they are fetched together.
fn load_runs(is_k: bool, at: vec2u) -> array<vec4u, 2> {
    if is_k {
        return array<vec4u, 2>(load_elements(true, at.x), load_elements(true, at.y));
    }
    return array<vec4u, 2>(load_elements(false, at.x), load_elements(false, at.y));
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

// columns reads from a row of both tables the entries of a thread's pairs.
fn columns(row: u32, pair: u32) -> array<vec4u, 2> {
    if WIDE == 1u && p.interleaved == 1u {
        let at = row / 2u + vec2u(pair, pair + p.pairs) / 4u;
        return array<vec4u, 2>(vec4u(angles_a_bits2(at.x), angles_a_bits2(at.y)), vec4u(angles_b_bits2(at.x), angles_b_bits2(at.y)));
    }
    return array<vec4u, 2>(angles_a_load_bits(row + pair, LANES), angles_b_load_bits(row + pair, LANES));
}

// angles gives the cosines and sines for the runs that start at these elements.
fn angles(position: u32, pair: u32, runs: vec2u) -> mat2x4f {
    let row = position * p.pairs;
    if ANGLES == TABLES {
        let both = columns(row, pair);
        return mat2x4f(bitcast<vec4f>(both[0]), bitcast<vec4f>(both[1]));
    }
    if ANGLES == PAIRS {
        let at = 2u * row + select(2u * pair + vec2u(0u, LANES), runs, p.interleaved == 1u);
        return unzip(mat2x4f(angles_a_load(at.x, LANES), angles_a_load(at.y, LANES)));
    }
    // Whole turns overflow out of the integer product, exactly.
    let step = columns(0u, pair);
    return cos_sin(step[0] * position + vec4u(bitcast<vec4f>(step[1]) * f32(position)));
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
        let at = select(token * p.q_heads + head, token * p.kv_heads + head - p.q_heads, is_k) * p.head_dim;

        let loaded = load_runs(is_k, at + vec2u(runs.x, select(runs.x, runs.y, whole)));
        var a = loaded[0];
        var b = loaded[1];
        if pair < p.pairs {
            var x = mat2x4f(decode(a), decode(b));
            if interleaved { x = unzip(x); }
            x = mat2x4f(x[0] * turn[0] - x[1] * turn[1], x[0] * turn[1] + x[1] * turn[0]);
            if interleaved { x = zip(x); }
            a = encode(x[0]);
            b = encode(x[1]);
        }
        store_elements(is_k, at + runs.x, a);
        if whole {
            store_elements(is_k, at + runs.y, b);
        }
    }
}
