// dst = src * transpose(weight) + bias + residual, a square tile of dst for each
// workgroup. Follows tensor.wgsl.
//
// The threads form a 16 x 16 grid, and each sums BLOCKS x BLOCKS blocks of 4 x 4
// outputs in registers. The inputs pass through workgroup memory in slabs,
// transposed, so that one quad holds the same term of four rows. A thread
// fetches one 4 x 4 block of the next slab while it works on the present one.

const ACROSS = 16u * BLOCKS;     // quads along a side of the tile
const DEEP = 128u / ACROSS;      // quads along a row of a slab

// [src or weight][term / 4][term % 4][row / 4, shuffled]
var<workgroup> slabs: array<array<array<array<vec4f, ACROSS>, 4>, DEEP>, 2>;

var<private> sum00: mat4x4f;
var<private> sum01: mat4x4f;
var<private> sum10: mat4x4f;
var<private> sum11: mat4x4f;

// shuffle spreads the threads that store one row's terms over the memory banks.
fn shuffle(quad: u32, deep: u32) -> u32 {
    return quad ^ (deep * (8u / DEEP));
}

fn add_term(deep: u32, term: u32, place: vec2u) {
    let row = shuffle(place.y, deep) % 16u;
    let out = shuffle(place.x, deep) % 16u;
    let x0 = slabs[0][deep][term][row];
    let w0 = slabs[1][deep][term][out];
    sum00 = add_outer(sum00, x0, w0);
    if BLOCKS == 2u {
        let x1 = slabs[0][deep][term][row + 16u];
        let w1 = slabs[1][deep][term][out + 16u];
        sum01 = add_outer(sum01, x0, w1);
        sum10 = add_outer(sum10, x1, w0);
        sum11 = add_outer(sum11, x1, w1);
    }
}

fn fetch(input: u32, at: u32, rows: u32, count: u32) -> mat4x4f {
    if input == 1u {
        return weight_load_block(at, p.stride, rows, count);
    }
    return src_load_block(at, p.stride, rows, count);
}

fn finish(row: u32, out: u32, sum: mat4x4f) {
    let rows = left(p.rows, row);
    let count = left(p.outs, out);
    let at = row * p.outs + out;
    let bias = bias_load(out, count * p.has_bias);
    let y = sum + mat4x4f(bias, bias, bias, bias) + residual_load_block(at, p.outs, rows * p.has_residual, count);
    if rows > 0u { dst_store(at, count, y[0]); }
    if rows > 1u { dst_store(at + p.outs, count, y[1]); }
    if rows > 2u { dst_store(at + 2u * p.outs, count, y[2]); }
    if rows > 3u { dst_store(at + 3u * p.outs, count, y[3]); }
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let side = 4u * ACROSS;
    let tiles_down = (p.rows + side - 1u) / side;
    let tile = group_index(wid, groups);
    let corner = side * vec2u(tile / tiles_down, tile % tiles_down); // first output, first row
    if corner.x >= p.outs {
        return;
    }

    // Half the threads fetch src and half fetch weight.
    let input = thread / 128u;
    let quad = thread % 128u / DEEP;
    let deep = thread % DEEP;
    let first = select(corner.y, corner.x, input == 1u) + 4u * quad;
    let rows = left(select(p.rows, p.outs, input == 1u), first);
    let at = first * p.stride + 4u * deep;
    let depth = left(p.depth, 4u * deep);
    let slot = shuffle(quad, deep);
    let place = grid_place(thread, 16u);

    var next = fetch(input, at, rows, depth);
    for (var k = 4u * DEEP; k < p.depth + 4u * DEEP; k += 4u * DEEP) {
        let block = transpose(next);
        slabs[input][deep][0][slot] = block[0];
        slabs[input][deep][1][slot] = block[1];
        slabs[input][deep][2][slot] = block[2];
        slabs[input][deep][3][slot] = block[3];
        workgroupBarrier();
        next = fetch(input, at + k, rows, left(depth, k));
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
