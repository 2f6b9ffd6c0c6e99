// Resampling with up = 1: output j of a row is the dot product of the taps with
// the samples from whole + j·down on.
//
// A team of neighbouring threads makes 16 outputs in a row. Each member takes
// one phase, the taps that are `down` apart, so the team's loads coalesce. Within
// a phase the next output meets the same samples one tap earlier: a window of
// them slides through registers, and each load serves 16 products.
//
// Defines: THREADS, the workgroup size.

const SHARE = 16u;
const PITCH = 17u; // keeps neighbours in different banks
const TERMS = THREADS * PITCH;

var<workgroup> terms: array<f32, TERMS>;

// Four samples of a phase, which are zero outside the row. A place before it has wrapped round.
fn samples(row_start: u32, first: u32) -> vec4f {
    let at = first + p.down * vec4u(0u, 1u, 2u, 3u);
    return select(vec4f(0.0), src_gather(row_start + min(at, vec4u(p.n - 1u))), at < vec4u(p.n));
}

// Adds the first count of four taps to four outputs, whose samples are a and then b.
// Taps of zero would not do for the others: they would spread a NaN too far.
fn added(sum: vec4f, taps: vec4f, count: u32, a: vec4f, b: vec4f) -> vec4f {
    var s = sum + taps.x * a;
    if count > 1u { s += taps.y * vec4f(a.yzw, b.x); }
    if count > 2u { s += taps.z * vec4f(a.zw, b.xy); }
    if count > 3u { s += taps.w * vec4f(a.w, b.xyz); }
    return s;
}

fn slid(sums: mat4x4f, taps: vec4f, count: u32, window: mat4x4f, next: vec4f) -> mat4x4f {
    return mat4x4f(
        added(sums[0], taps, count, window[0], window[1]),
        added(sums[1], taps, count, window[1], window[2]),
        added(sums[2], taps, count, window[2], window[3]),
        added(sums[3], taps, count, window[3], next),
    );
}

// What the taps from phase on add to the outputs of which the first starts at the sample origin.
fn phase_sums(row_start: u32, origin: u32, phase: u32) -> mat4x4f {
    let step = 4u * p.down;
    let at = origin + phase;
    var window = mat4x4f(
        samples(row_start, at), samples(row_start, at + step),
        samples(row_start, at + 2u * step), samples(row_start, at + 3u * step),
    );
    var sums = mat4x4f();
    var k = phase + p.down * vec4u(0u, 1u, 2u, 3u);
    // Every phase takes as many turns, and then up to four taps more.
    for (var turns = p.taps / step; turns > 0u; turns--) {
        let next = samples(row_start, origin + k.x + 4u * step);
        sums = slid(sums, table_gather(k), 4u, window, next);
        window = mat4x4f(window[1], window[2], window[3], next);
        k += vec4u(step);
    }
    if k.x < p.taps {
        let count = 1u + u32(k.y < p.taps) + u32(k.z < p.taps) + u32(k.w < p.taps);
        sums = slid(sums, table_gather(min(k, vec4u(p.taps - 1u))), count, window, samples(row_start, origin + k.x + 4u * step));
    }
    return sums;
}

fn keep(at: u32, v: vec4f) {
    terms[at] = v.x;
    terms[at + 1u] = v.y;
    terms[at + 2u] = v.z;
    terms[at + 3u] = v.w;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = wid.x + wid.y * groups.x;
    let row = group / p.per_row;
    if row >= p.rows {
        return;
    }
    let teams = THREADS / p.team;
    let first = (group - row * p.per_row) * teams * SHARE;
    let outputs = min(teams * SHARE, p.len - first);

    let team = thread / p.team;
    var total = mat4x4f();
    if team * SHARE < outputs {
        for (var phase = thread - team * p.team; phase < p.down; phase += p.team) {
            total += phase_sums(row * p.n, p.whole + (first + team * SHARE) * p.down, phase);
        }
    }
    keep(thread * PITCH, total[0]);
    keep(thread * PITCH + 4u, total[1]);
    keep(thread * PITCH + 8u, total[2]);
    keep(thread * PITCH + 12u, total[3]);
    workgroupBarrier();

    for (var j = thread; j < outputs; j += THREADS) {
        let at = j / SHARE * p.team * PITCH + j % SHARE;
        var sum = 0.0;
        for (var member = 0u; member < p.team; member++) {
            sum += terms[at + member * PITCH];
        }
        dst_set(row * p.len + first + j, sum);
    }
}
