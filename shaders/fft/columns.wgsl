const DOWN = 2u * WIDTH * INNER;

// Point i of a column, in an array of [outer][POINTS][INNER] complex rows of WIDTH.
fn column_index(column: u32, i: u32) -> u32 {
    let outer = column / (INNER * WIDTH);
    let inner = column / WIDTH % INNER;
    return (outer * POINTS * INNER + inner) * (2u * WIDTH) + column % WIDTH + i * DOWN;
}
