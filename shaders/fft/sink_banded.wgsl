// Levels wait in workgroup memory for a sparse filter bank.
var<workgroup> levels: array<array<f32, BINS>, LINES>;

fn sink(row: u32, i: u32, far: u32, v: vec2f) { levels[row % LINES][i + far] = level(i, far, v); }

// A thread sums one band of every line, so that it loads each weight once. The
// bank begins with three words for each band: its first bin, its count of bins,
// and where in the bank its weights begin.
fn apply_bank(first: u32, lid: u32) {
    for (var band = lid; band < p.bands; band += THREADS) {
        let head = 3u * band;
        let start = bank_bits(head);
        let count = bank_bits(head + 1u);
        let weights = bank_bits(head + 2u);
        var totals = array<f32, LINES>();
        for (var b = 0u; b < count; b++) {
            let weight = bank_at(weights + b);
            for (var line = 0u; line < LINES; line++) {
                totals[line] += weight * levels[line][start + b];
            }
        }
        for (var line = 0u; line < LINES; line++) {
            if first + line < p.rows {
                dst_set((first + line) * p.bands + band, stored(totals[line]));
            }
        }
    }
}
