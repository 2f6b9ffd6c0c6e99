// Maps rows of bins through a sparse bank. It follows each.wgsl, with a column
// for each band, so a weight is loaded once for four rows.

// Weighted bin k of four rows. Past the band's end it is 0, or for a maximum the last bin again.
fn weighted(bins: vec4u, weights: u32, k: u32, count: u32) -> vec4f {
    let at = min(k, count - 1u);
    return select(vec4f(), bank_at(weights + at) * src_gather(bins + at), (k < count) | (p.by_max != 0u));
}

// The bank begins with three words for each band: its first bin, its count of
// weights, and where in the bank they begin.
fn each(row: vec4u, column: u32) {
    let bins = row * p.bins + bank_bits(3u * column);
    let count = bank_bits(3u * column + 1u);
    let weights = bank_bits(3u * column + 2u);

    // Four bins a turn keep a wide band's sum accurate and its loop short.
    var v = vec4f();
    for (var k = 0u; k < count; k += 4u) {
        let a = weighted(bins, weights, k, count);
        let b = weighted(bins, weights, k + 1u, count);
        let c = weighted(bins, weights, k + 2u, count);
        let d = weighted(bins, weights, k + 3u, count);
        if p.by_max != 0u {
            v = larger(select(v, a, k == 0u), larger(larger(a, b), larger(c, d)));
        } else {
            v += (a + b) + (c + d);
        }
    }
    dst_scatter(row * p.columns + column, logged(v, p.log_factor, p.log_floor));
}
