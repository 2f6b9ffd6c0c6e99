// Reduces each part of each row to one value. A team of neighbouring threads
// takes a part: each thread up to 32 values, and then the team combines those
// as a tree.
//
// Defines: THREADS, the workgroup size; KIND, one of the constants below, numbered as ReduceKind is;
// WIDE, 1 if rows are whole, aligned vectors.

const SUM = 1u;
const MIN = 2u;
const MAX = 3u;
const ARG_MAX = 4u;

// A term is a sum's bits, or else a rank and its column.
var<workgroup> terms: array<vec2u, THREADS>;

const SIGN = 0x80000000u;

// Ranks order values as whole numbers do, with NaN above all and −0 equal to 0.
fn rank(x: vec4f) -> vec4u {
    let size = bitcast<vec4u>(x) & vec4u(~SIGN);
    let rises = (bitcast<vec4i>(x) < vec4i(0)) == vec4<bool>(KIND == MIN);
    return select(select(SIGN - size, SIGN + size, rises), vec4u(0xffffffffu), size > vec4u(0x7f800000u));
}

fn ranked(rank: u32) -> f32 {
    let size = select(SIGN - rank, rank - SIGN, rank >= SIGN);
    return bitcast<f32>(size | select(0u, SIGN, select(rank < SIGN, rank > SIGN, KIND == MIN)));
}

fn combine(a: vec2u, b: vec2u) -> vec2u {
    if KIND == SUM {
        return vec2u(bitcast<u32>(bitcast<f32>(a.x) + bitcast<f32>(b.x)), 0u);
    }
    if KIND == ARG_MAX {
        return select(a, b, (b.x > a.x) | ((b.x == a.x) & (b.y < a.y)));
    }
    return vec2u(max(a.x, b.x), 0u);
}

// combine, where b's columns come after a's.
fn then(a: vec2u, b: vec2u) -> vec2u {
    if KIND == ARG_MAX {
        return select(a, b, b.x > a.x);
    }
    return combine(a, b);
}

// Combines four columns of the row that starts at start. The last ones stand in for those past its end.
fn four(start: u32, wanted: vec4u, last: u32) -> vec2u {
    var col = min(wanted, vec4u(last));
    var x: vec4f;
    if WIDE == 1u {
        col = min(wanted.x, last - 3u) + vec4u(0u, 1u, 2u, 3u);
        x = src_at4((start + col.x) / 4u, 0u);
    } else {
        x = src_gather(start + col);
    }
    var t = rank(x);
    if KIND == SUM {
        t = select(vec4u(0u), bitcast<vec4u>(x), wanted == col);
    }
    return then(then(vec2u(t.x, col.x), vec2u(t.y, col.y)), then(vec2u(t.z, col.z), vec2u(t.w, col.w)));
}

fn eight(start: u32, first: u32, last: u32) -> vec2u {
    let col = first + select(p.team, 1u, WIDE == 1u) * vec4u(0u, 1u, 2u, 3u);
    return then(four(start, col, last), four(start, col + 4u * p.team, last));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let member = thread & (p.team - 1u);
    let wanted = (wid.x + wid.y * groups.x) * (THREADS / p.team) + thread / p.team;
    let item = min(wanted, p.items - 1u); // spare teams must reach the barriers too
    let row = item / p.parts;
    let start = row * p.width;
    let part = (item - row * p.parts) * p.part_len;
    let first = part + member * select(1u, 4u, WIDE == 1u);
    let last = min(part + p.part_len, p.width) - 1u;

    var term = vec2u(0u);
    if p.part_len > 24u * p.team {
        term = then(then(eight(start, first, last), eight(start, first + 8u * p.team, last)),
            then(eight(start, first + 16u * p.team, last), eight(start, first + 24u * p.team, last)));
    } else if p.part_len > 16u * p.team {
        term = then(then(eight(start, first, last), eight(start, first + 8u * p.team, last)), eight(start, first + 16u * p.team, last));
    } else {
        term = eight(start, first, last);
        if p.part_len > 8u * p.team {
            term = then(term, eight(start, first + 8u * p.team, last));
        }
    }

    // Each round combines four terms, which halves the barriers of a binary tree.
    terms[thread] = term;
    workgroupBarrier();
    var live = p.team;
    while live >= 4u {
        live /= 4u;
        if member < live {
            term = combine(combine(term, terms[thread + live]), combine(terms[thread + 2u * live], terms[thread + 3u * live]));
            terms[thread] = term;
        }
        workgroupBarrier();
    }
    if member != 0u || wanted != item {
        return;
    }
    if live == 2u {
        term = combine(term, terms[thread + 1u]);
    }

    if KIND == SUM {
        // The residual makes a quotient exact where it can be, as the mean of equal values.
        let sum = bitcast<f32>(term.x);
        let rough = sum / p.divisor;
        let fine = rough + fma(-rough, p.divisor, sum) / p.divisor;
        dst_set(item, select(fine, rough, (term.x & ~SIGN) >= 0x7f000000u));
        return;
    }
    if KIND != ARG_MAX || p.parts > 1u {
        dst_set(item, ranked(term.x));
    }
    if KIND == ARG_MAX {
        var place = f32(term.y);
        if p.leaves == 0u {
            place = src_places_at(start + term.y);
        }
        dst_places_set(item, place);
    }
}
