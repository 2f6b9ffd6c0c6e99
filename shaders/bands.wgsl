// Maps rows of bins through a sparse bank. It follows each.wgsl, with a column
// for each band, so a weight is loaded once for four rows.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    src: u32,
    bank: u32,  // for each band its first bin, its weight count and its weights' place; then the weights
    bins: u32,
    by_max: u32,
    log_factor: f32,
    log_floor: f32,
}

const LOWEST = -3.4028234e38;

// Weighted bin k of four rows, or spare if the band has no such bin.
fn weighted(bins: vec4u, weights: u32, k: u32, count: u32, spare: f32) -> vec4f {
    let at = min(k, count - 1u);
    return select(vec4f(spare), arena[weights + at] * gather(bins + at), k < count);
}

@group(0) @binding(1) var<storage, read_write> words: array<u32>;

fn each(row: vec4u, column: u32) {
    let band = p.bank + 3u * column;
    let bins = p.src + row * p.bins + words[band];
    let count = words[band + 1u];
    let weights = p.bank + words[band + 2u];

    // Four bins a turn keep a wide band's sum accurate and its loop short.
    let by_max = (p.by_max != 0u) & (count > 0u);
    let spare = select(0.0, LOWEST, by_max);
    var v = vec4f(spare);
    for (var k = 0u; k < count; k += 4u) {
        let a = weighted(bins, weights, k, count, spare);
        let b = weighted(bins, weights, k + 1u, count, spare);
        let c = weighted(bins, weights, k + 2u, count, spare);
        let d = weighted(bins, weights, k + 3u, count, spare);
        v = select(v + ((a + b) + (c + d)), max(v, max(max(a, b), max(c, d))), by_max);
    }
    scatter(p.dst + row * p.columns + column, logged(v, p.log_factor, p.log_floor));
}
