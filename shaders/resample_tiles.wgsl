// Polyphase resampling as a product of matrices. Follows tensor.wgsl.
//
// The taps repeat every p.period outputs, which is p.step samples. A workgroup makes a tile
// of 32 adjacent outputs in each of 128 periods. Its threads form a grid of 8 x 16, and each
// sums four outputs of eight periods. Samples and taps pass through workgroup memory, SLAB terms at a time.

const SLAB = 16u;
// A lone float32 sum of many terms loses accuracy, so terms are summed in runs.
const RUN = 128u;

// A quad of x holds four periods. The spare quad of taps staggers the memory banks.
struct Term { x: array<array<vec4f, 16>, 2>, taps: array<vec4f, 9> }

var<workgroup> slab: array<Term, SLAB>;

// Sample s of a row, and those one, two and three periods on.
fn samples(row: u32, s: u32) -> vec4f {
    let four = s + vec4u(0u, 1u, 2u, 3u) * p.step;
    return select(vec4f(), src_gather(row * p.n + four), four < vec4u(p.n));
}

fn finish(row: u32, period: u32, output: u32, sum: mat4x4f) {
    var y = sum;
    for (var i = 0u; i < 16u; i++) {
        let within = output + i % 4u * 8u;
        let j = (period + i / 4u) * p.period + within;
        if (within < p.period) & (j < p.len) {
            dst_set(row * p.len + j, y[i / 4u][i % 4u]);
        }
    }
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let group = group_index(wid, groups);
    let tile = group % p.tiles;
    let first = group / p.tiles % p.stacks * 128u;
    let row = group / (p.tiles * p.stacks);
    if row >= p.rows {
        return;
    }
    // For fetching, threads lie along the samples.
    let term = thread % SLAB;
    let quad = thread / SLAB;
    let start = p.whole + (p.fraction + 32u * tile * p.down) / p.up + (first + 4u * quad) * p.step + term;
    let place = grid_place(thread, 8u);

    var upper_total = mat4x4f();
    var lower_total = mat4x4f();
    for (var run = 0u; run < p.span; run += RUN) {
        var upper = mat4x4f();
        var lower = mat4x4f();
        for (var k = run; k < min(run + RUN, p.span); k += SLAB) {
            let taps = laid_at4((tile * p.span + k) * 8u + thread, 0u);
            let x = mat4x4f(samples(row, start + k), samples(row, start + k + 32u * p.step),
                            samples(row, start + k + 64u * p.step), samples(row, start + k + 96u * p.step));
            slab[thread / 8u].taps[thread % 8u] = taps;
            slab[term].x[0][quad] = x[0];
            slab[term].x[0][quad + 8u] = x[1];
            slab[term].x[1][quad] = x[2];
            slab[term].x[1][quad + 8u] = x[3];
            workgroupBarrier();
            for (var t = 0u; t < SLAB; t++) {
                upper = add_outer(upper, slab[t].x[0][place.y], slab[t].taps[place.x]);
                lower = add_outer(lower, slab[t].x[1][place.y], slab[t].taps[place.x]);
            }
            workgroupBarrier();
        }
        upper_total += upper;
        lower_total += lower;
    }
    finish(row, first + 4u * place.y, 32u * tile + place.x, upper_total);
    finish(row, first + 4u * place.y + 64u, 32u * tile + place.x, lower_total);
}
