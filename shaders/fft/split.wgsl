// Complex rows of WIDTH points: their reals, then their imaginaries. A transform of two
// dimensions takes several as one row of POINTS, and its constant offsets are whole rows.
fn spread(i: u32) -> u32 { return i + select(0u, i / WIDTH * WIDTH, WIDTH < POINTS); }
fn split_index(row: u32, i: u32) -> u32 { return row * (2u * POINTS) + spread(i); }
