// dst = src * transpose(weight) + bias + residual, a square tile of dst for each
// workgroup. Follows tensor.wgsl.
//
// The tile is BLOCKS x BLOCKS squares of 64. The threads form a grid of 16 x 8, and each
// sums two blocks of 4 x 4 outputs of every square in registers. The inputs pass through
// workgroup memory in slabs, transposed, so that one quad holds the same term of four rows.
// A thread fetches one block of each input's next slab while it works on the present one.

const ACROSS = 16u * BLOCKS;     // quads along a side of the tile
const DEEP = 128u / ACROSS;      // quads along a row of a slab

// [term / 4][term % 4][row / 4, shuffled], the last in two parts so that threads share a constant.
var<workgroup> xs: array<array<array<array<vec4f, 8>, (2u * BLOCKS)>, 4>, DEEP>;
var<workgroup> ws: array<array<array<array<vec4f, 16>, BLOCKS>, 4>, DEEP>;

// A thread's blocks of one square, 32 rows apart.
struct Share { upper: mat4x4f, lower: mat4x4f }

var<private> sum00: Share;
var<private> sum01: Share;
var<private> sum10: Share;
var<private> sum11: Share;

// shuffle spreads the threads that store one row's terms over the memory banks.
fn shuffle(quad: u32, deep: u32) -> u32 {
    return quad ^ (deep * (8u / DEEP));
}

fn put(quad: u32, deep: u32, term: u32, x: vec4f, w: vec4f) {
    xs[deep][term][quad / 8u][shuffle(quad % 8u, deep)] = x;
    ws[deep][term][quad / 16u][shuffle(quad % 16u, deep)] = w;
}

fn added(sum: Share, upper: vec4f, lower: vec4f, w: vec4f) -> Share {
    return Share(add_outer(sum.upper, upper, w), add_outer(sum.lower, lower, w));
}

fn add_term(deep: u32, term: u32, place: vec2u) {
    let row = shuffle(place.y, deep);
    let out = shuffle(place.x, deep);
    let x0 = xs[deep][term][0][row];
    let x1 = xs[deep][term][1][row];
    let w0 = ws[deep][term][0][out];
    sum00 = added(sum00, x0, x1, w0);
    if BLOCKS == 2u {
        let x2 = xs[deep][term][2u * BLOCKS - 2u][row];
        let x3 = xs[deep][term][2u * BLOCKS - 1u][row];
        let w1 = ws[deep][term][BLOCKS - 1u][out];
        sum01 = added(sum01, x0, x1, w1);
        sum10 = added(sum10, x2, x3, w0);
        sum11 = added(sum11, x2, x3, w1);
    }
}

fn finish_block(row: u32, out: u32, sum: mat4x4f) {
    let rows = left(p.rows, row);
    let count = left(p.outs, out);
    let at = row * p.outs + out;
    var y = sum;
    if p.has_bias == 1u {
        let bias = bias_peek(out);
        y += mat4x4f(bias, bias, bias, bias);
    }
    if p.has_residual == 1u {
        y += residual_peek_block(at, p.outs);
    }
    if rows > 0u { dst_store(at, count, y[0]); }
    if rows > 1u { dst_store(at + p.outs, count, y[1]); }
    if rows > 2u { dst_store(at + 2u * p.outs, count, y[2]); }
    if rows > 3u { dst_store(at + 3u * p.outs, count, y[3]); }
}

fn finish(row: u32, out: u32, sum: Share) {
    finish_block(row, out, sum.upper);
    finish_block(row + 32u, out, sum.lower);
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let side = 4u * ACROSS;
    let tiles_down = (p.rows + side - 1u) / side;
    let tile = group_index(wid, groups);
    let corner = side * vec2u(tile / tiles_down, tile % tiles_down); // first output, first row
    if corner.x >= p.outs {
        return;
    }

    // What is fetched from rows past the last reaches only sums that are not stored.
    let quad = thread / DEEP;
    let deep = thread % DEEP;
    let at = (corner + 4u * quad) * p.stride + 4u * deep;
    let place = grid_place(thread, 16u);

    var next_x = src_peek_block(at.y, p.stride);
    var next_w = weight_peek_block(at.x, p.stride);
    for (var k = 0u; k < p.depth; k += 4u * DEEP) {
        let terms = left(p.depth, k + 4u * deep);
        let x = transpose(trimmed(next_x, 4u, terms));
        let w = transpose(trimmed(next_w, 4u, terms));
        put(quad, deep, 0u, x[0], w[0]);
        put(quad, deep, 1u, x[1], w[1]);
        put(quad, deep, 2u, x[2], w[2]);
        put(quad, deep, 3u, x[3], w[3]);
        workgroupBarrier();
        next_x = src_peek_block(at.y + k + 4u * DEEP, p.stride);
        next_w = weight_peek_block(at.x + k + 4u * DEEP, p.stride);
        for (var d = 0u; d < DEEP; d++) {
            add_term(d, 0u, place);
            add_term(d, 1u, place);
            add_term(d, 2u, place);
            add_term(d, 3u, place);
        }
        workgroupBarrier();
    }

    let mine = corner + 4u * place;
    finish(mine.y, mine.x, sum00);
    if BLOCKS == 2u {
        finish(mine.y, mine.x + 64u, sum01);
        finish(mine.y + 64u, mine.x, sum10);
        finish(mine.y + 64u, mine.x + 64u, sum11);
    }
}
