fn sink(row: u32, i: u32, v: vec2f) { arena[p.dst + row * BINS + i] = stored(level(i, v)); }
