// Each signal's frames are pooled in groups of p.pool, and each group in p.parts
// lines. A line takes p.turns frames in turn, and stores one row of levels.
fn pooled_frame(line: u32, turn: u32) -> u32 {
    return line / p.parts % p.groups * p.pool + line % p.parts * p.turns + turn;
}

fn looped_row(line: u32, turn: u32) -> u32 {
    return line / (p.parts * p.groups) * p.frames + min(pooled_frame(line, turn), p.frames - 1u);
}

fn is_pooled(line: u32, turn: u32) -> bool {
    return (line % p.parts * p.turns + turn < p.pool) & (pooled_frame(line, turn) < p.frames);
}

fn pool(total: f32, i: u32, far: u32, v: vec2f) -> f32 {
    if MAXIMUM {
        // Levels are not negative, so their bits are in order, and a NaN's come last: max would hide it.
        return bitcast<f32>(max(bitcast<u32>(total), bitcast<u32>(level(i, far, v))));
    }
    return total + level(i, far, v);
}

fn keep(line: u32, bin: u32, total: f32) {
    if bin < BINS {
        dst_set(line * BINS + bin, stored(total));
    }
}
