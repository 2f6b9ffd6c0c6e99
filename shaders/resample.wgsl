// Polyphase resampling. Output j of a row lies at whole + (fraction + j * down) / up,
// and is the dot product of the samples from there on with the table's row for
// that position's fractional part.
//
// An invocation makes SHARE outputs that are `stride` apart. That is a multiple
// of up, so they have the same taps, which are loaded once.
//
// A dispatch handles the taps from first_tap to end_tap, adding to what the one
// before it left. THREADS is the workgroup size.

// A lone float32 sum of many terms loses accuracy, so terms are summed in runs.
const RUN = 128u;

// Carries a remainder below 2 * up into its quotient.
fn carry(x: vec2u) -> vec2u {
    return select(x, vec2u(x.x + 1u, x.y - p.up), x.y >= p.up);
}

// Returns the quotient and remainder of a * b / up, by doubling and adding,
// since the product may not fit in 32 bits.
fn scale(a: u32, b: u32) -> vec2u {
    var result = vec2u(0u);
    var term = vec2u(b / p.up, b % p.up);
    for (var bits = a; bits != 0u; bits >>= 1u) {
        result = carry(result + term * (bits & 1u));
        term = carry(term + term);
    }
    return result;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) wid: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let id = (wid.x + wid.y * groups.x) * THREADS + lane;
    let row = id / p.per_row;
    let in_row = id % p.per_row;
    let j = in_row / p.stride * p.stride * SHARE + in_row % p.stride;
    if row >= p.rows || j >= p.len {
        return;
    }
    let position = carry(vec2u(p.whole, p.fraction) + scale(j, p.down));
    let phase = scale(position.y, p.phases);
    let between = f32(phase.y) / f32(p.up);
    let x = row * p.n;
    let x_stride = p.stride / p.up * p.down;
    let h = phase.x * p.taps;
    // Away from a row's ends no sample needs checking, which saves up to a quarter of the time.
    let inside = position.x < p.n && (SHARE - 1u) * x_stride + p.taps <= p.n - position.x;

    var total: array<f32, SHARE>;
    for (var run = p.first_tap; run < p.end_tap; run += RUN) {
        var sum = array<f32, SHARE>();
        for (var k = run; k < min(run + RUN, p.end_tap); k++) {
            var tap = table_at(h + k);
            if phase.y != 0u {
                tap += between * (table_at(h + p.taps + k) - tap);
            }
            if inside {
                for (var q = 0u; q < SHARE; q++) {
                    sum[q] += tap * src_at(x + position.x + q * x_stride + k);
                }
            } else {
                for (var q = 0u; q < SHARE; q++) {
                    let i = position.x + q * x_stride + k;
                    sum[q] += tap * select(0.0, src_at(x + min(i, p.n - 1u)), i < p.n);
                }
            }
        }
        for (var q = 0u; q < SHARE; q++) {
            total[q] += sum[q];
        }
    }
    for (var q = 0u; q < SHARE; q++) {
        let output = j + q * p.stride;
        if output < p.len {
            let at = row * p.len + output;
            dst_set(at, total[q] + select(0.0, dst_at(at), p.first_tap != 0u));
        }
    }
}
