// Levels wait in workgroup memory for a sparse filter bank.
var<workgroup> levels: array<f32, (LINES * BINS)>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

fn sink(row: u32, i: u32, v: vec2f) { levels[row % LINES * BINS + i] = level(i, v); }

// The bank begins with three words for each band: its first bin, its count of
// bins, and where in the bank its weights begin.
fn apply_bank(first: u32, lid: u32) {
    let outputs = min(LINES, p.rows - first) * p.bands;
    for (var i = lid; i < outputs; i += THREADS) {
        let band = p.bank + 3u * (i % p.bands);
        let bins = i / p.bands * BINS + words[band];
        let count = words[band + 1u];
        let weights = p.bank + words[band + 2u];
        var total = 0.0;
        for (var b = 0u; b < count; b++) {
            total += arena[weights + b] * levels[bins + b];
        }
        arena[p.dst + first * p.bands + i] = stored(total);
    }
}
