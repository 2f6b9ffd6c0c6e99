// Polyphase resampling: an invocation for each output. Output j of a row lies at
// whole + (fraction + j * down) / up, and is the dot product of the samples from
// there on with the table's row for that position's fractional part.
//
// A dispatch handles the taps from first_tap to end_tap, adding to what the one
// before it left. THREADS is the workgroup size.

struct Params {
    dst: u32,
    src: u32,
    table: u32,    // phases + 1 rows of taps values
    n: u32,        // points in a row of src
    len: u32,      // points in a row of dst
    outputs: u32,  // rows * len
    up: u32,
    down: u32,
    whole: u32,    // wraps round if negative
    fraction: u32,
    phases: u32,
    taps: u32,
    first_tap: u32,
    end_tap: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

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
    let output = (wid.x + wid.y * groups.x) * THREADS + lane;
    if output >= p.outputs {
        return;
    }
    let position = carry(vec2u(p.whole, p.fraction) + scale(output % p.len, p.down));
    let phase = scale(position.y, p.phases);
    let between = f32(phase.y) / f32(p.up);
    let x = p.src + output / p.len * p.n;
    let h = p.table + phase.x * p.taps;

    var total = 0.0;
    for (var run = p.first_tap; run < p.end_tap; run += RUN) {
        var sum = 0.0;
        for (var k = run; k < min(run + RUN, p.end_tap); k++) {
            let i = position.x + k;
            if i < p.n {
                var tap = arena[h + k];
                if phase.y != 0u {
                    tap += between * (arena[h + p.taps + k] - tap);
                }
                sum += tap * arena[x + i];
            }
        }
        total += sum;
    }
    if p.first_tap != 0u {
        total += arena[p.dst + output];
    }
    arena[p.dst + output] = total;
}
