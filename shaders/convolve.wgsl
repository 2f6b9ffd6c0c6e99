// Direct convolution, for filters of a few taps: an invocation for each output.
//
//   dst[row][f][i] = sum over k of taps[f][k] * src[row][start + i - k]
//
// PARTS is 1 for real data and 2 for split complex rows. THREADS is the workgroup size.

// A lone float32 sum of many terms loses accuracy, so terms are summed in runs.
const RUN = 64u;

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
    let dst_row = output / p.len;
    let i = output % p.len;
    let x = dst_row / p.filters * PARTS * p.n;
    let h = dst_row % p.filters * PARTS * p.tap_count;

    // Only the taps from first to last meet the row, unless it wraps round.
    var at = p.start + i;
    var first = 0u;
    var last = p.tap_count;
    if p.period == 0u {
        first = max(at + 1u, p.n) - p.n;
        last = min(last, at + 1u);
    } else {
        at %= p.period;
    }

    var total = vec2f(0.0);
    for (var run = first; run < last; run += RUN) {
        var sum = vec2f(0.0);
        for (var k = run; k < min(run + RUN, last); k++) {
            let j = select(at - k, at + p.period - k, k > at);
            let re = src_at(x + j);
            sum.x += taps_at(h + k) * re;
            if PARTS == 2u {
                let im = src_at(x + p.n + j);
                let tap_im = taps_at(h + p.tap_count + k);
                sum += vec2f(-tap_im * im, taps_at(h + k) * im + tap_im * re);
            }
        }
        total += sum;
    }

    let y = dst_row * PARTS * p.len + i;
    dst_set(y, total.x);
    if PARTS == 2u {
        dst_set(y + p.len, total.y);
    }
}
