// Windows frames, adds them where they overlap, and divides by the summed
// squared window. It follows each.wgsl, with one column and a row for each sample.
// src is [signal][frame][parts][n], from an unnormalised inverse transform.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    src: u32,
    window: u32,
    samples: u32,  // in each signal
    n: u32,
    hop: u32,
    frames: u32,   // in each signal
    start: i32,    // the first sample of the first frame
    part: u32,     // 0 for the reals, 1 for the imaginaries
    parts: u32,
}

fn each(i: vec4u, column: u32) {
    let signal = i / p.samples;
    let offset = vec4i(i - signal * p.samples) - p.start;
    let row = p.parts * p.n;

    // Go back from the last frame that could cover the sample. Frames before the first wrap round to large numbers.
    var frame = select(vec4u(offset) / p.hop, vec4u(0xffffffffu), offset < vec4i(0));
    var k = vec4u(offset) % p.hop;
    var at = (signal * p.frames + frame) * row + p.part * p.n + k;
    var sum = vec4f(0.0);
    var weight = vec4f(0.0);
    for (var back = 0u; back < p.n; back += p.hop) {
        let covers = (frame < vec4u(p.frames)) & (k < vec4u(p.n));
        let w = gather_or(0.0, p.window, k, covers);
        sum += w * gather_or(0.0, p.src, at, covers);
        weight += w * w;
        frame -= vec4u(1u);
        k += vec4u(p.hop);
        at += vec4u(p.hop - row);
    }
    scatter(p.dst + i, sum / (f32(p.n) * select(vec4f(1.0), weight, weight > vec4f(MIN_NORMAL))));
}
