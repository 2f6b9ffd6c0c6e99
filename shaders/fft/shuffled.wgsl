// Makhoul's order, which turns a cosine transform into a real FFT: the even samples of a
// row, then the odd ones backwards. A row of even length goes two samples to a point (PACKED).
const SAMPLES = POINTS * PER_POINT;

fn shuffled(row: u32, u: u32) -> u32 { return row * SAMPLES + min(2u * u, 2u * (SAMPLES - u) - 1u); }

// Points k and POINTS − 1 − k share four adjacent samples, of which the first has the even ones.
fn quad_of(row: u32, k: u32) -> u32 { return row * (POINTS / 2u) + min(k, POINTS - 1u - k); }
