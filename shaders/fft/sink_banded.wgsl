// Levels wait in workgroup memory for a sparse filter bank, which takes them four at a time.
// Those past the last bin stay 0.
var<workgroup> levels: array<array<array<f32, 4>, ((BINS + 3u) / 4u)>, LINES>;

fn sink(row: u32, i: u32, far: u32, v: vec2f) {
    let near = i + far % 4u;
    levels[row % LINES][near / 4u + far / 4u][near % 4u] = level(i, far, v);
}

// A thread sums one band of every line, so that it loads each weight once. The bank begins with
// four words for each band: its first quad of bins, how many quads it has, where in the bank the
// first quad of weights is, and its number. Each quad of weights is 32 after the one before.
fn apply_bank(first: u32, lid: u32) {
    for (var entry = lid; entry < p.bands; entry += THREADS) {
        let head = bank_bits4(entry);
        var totals = array<f32, LINES>();
        for (var quad = 0u; quad < head.y; quad++) {
            let w = bank_at4(head.z + 32u * quad, 0u);
            for (var line = 0u; line < LINES; line++) {
                let x = levels[line][head.x + quad];
                totals[line] = totals[line] + w.x * x[0] + w.y * x[1] + w.z * x[2] + w.w * x[3];
            }
        }
        for (var line = 0u; line < LINES; line++) {
            if first + line < p.rows {
                dst_set((first + line) * p.bands + head.w, stored(totals[line]));
            }
        }
    }
}
