// Windows frames, adds them where they overlap, and divides by the summed
// squared window. It follows each.wgsl, with one column and a row for each sample.
// src is [signal][frame][parts][n], from an unnormalised inverse transform.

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
        let w = window_gather_or(0.0, 0u, k, covers);
        sum += w * src_gather_or(0.0, 0u, at, covers);
        weight += w * w;
        frame -= vec4u(1u);
        k += vec4u(p.hop);
        at += vec4u(p.hop - row);
    }
    dst_scatter(i, sum / (f32(p.n) * select(vec4f(1.0), weight, weight > vec4f(MIN_NORMAL))));
}
