fn mul(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
fn conj(a: vec2f) -> vec2f { return vec2f(a.x, -a.y); }
fn times_i(a: vec2f) -> vec2f { return vec2f(-a.y, a.x); }

// A point or an entry is named by a sum, i + far, where far is a constant. Adding
// it last lets the compiler work out one address for all of a butterfly's points.
// i is never negative, and is at most FIRST_SPAN in a source and LAST_SPAN in a sink.

// A row is cut into PER_ROW lines of N points that lie STRIDE apart. Lines are
// numbered so that those of ADJACENT rows come side by side. Lines past the
// batch read its last row, and store nothing.
fn row_in_batch(line: u32) -> u32 { return line / (PER_ROW * ADJACENT) * ADJACENT + line % ADJACENT; }
fn is_live(line: u32) -> bool { return row_in_batch(line) < p.rows; }
fn row_of(line: u32) -> u32 { return p.first + min(row_in_batch(line), p.rows - 1u); }
fn place_of(line: u32) -> u32 { return line / ADJACENT % PER_ROW; }
fn point_of(line: u32, t: u32) -> u32 {
    let place = place_of(line);
    return place / STRIDE * (STRIDE * N) + place % STRIDE + t * STRIDE;
}
