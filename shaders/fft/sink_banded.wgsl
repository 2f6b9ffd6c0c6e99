// Levels wait in workgroup memory for a sparse filter bank.
var<workgroup> levels: array<f32, (LINES * BINS)>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

fn sink(row: u32, i: u32, v: vec2f) { levels[row % LINES * BINS + i] = level(i, v); }

// The bank begins with each band's first bin and then its count of bins. Its
// weights follow as [bin in band][band], so that a warp reads them coalesced.
fn apply_bank(first: u32, lid: u32) {
    let outputs = min(LINES, p.rows - first) * p.bands;
    for (var i = lid; i < outputs; i += THREADS) {
        let band = i % p.bands;
        let bins = i / p.bands * BINS + words[p.bank + band];
        let count = words[p.bank + p.bands + band];
        var weight = p.bank + 2u * p.bands + band;
        var total = 0.0;
        for (var b = 0u; b < count; b++) {
            total += arena[weight] * levels[bins + b];
            weight += p.bands;
        }
        arena[p.dst + first * p.bands + i] = stored(total);
    }
}
