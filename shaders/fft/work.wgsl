// Scratch between kernels: interleaved, with ADJACENT rows side by side.
fn work_index(row: u32, i: u32) -> u32 {
    let r = row - p.first;
    return r / ADJACENT * (SIZE * ADJACENT) + r % ADJACENT + i * ADJACENT;
}
