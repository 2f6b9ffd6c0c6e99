// Overlap-save. Rows are numbered [signal][filter][p.blocks], and each yields
// p.hop outputs. A real signal goes two blocks to a row, the second as the
// imaginary part: a real filter keeps the parts apart.
fn block_offset(row: u32) -> u32 { return row % p.blocks * (2u / PARTS) * p.hop; }
