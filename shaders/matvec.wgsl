// Linear for few rows: a team of threads makes four outputs of ROWS rows, which
// is 1 or 4. Follows tensor.wgsl and team.wgsl.
//
// Neighbouring teams take the same weights for successive rows, so the weights
// come from memory once and from the cache after that.

alias Term = vec4f;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let item = group_index(wid, groups) * (THREADS / team_size()) + thread / team_size();
    let member = thread & (team_size() - 1u);
    let row_blocks = (p.rows + ROWS - 1u) / ROWS;
    let row = item % row_blocks * ROWS;
    let out = item / row_blocks * 4u;
    let rows = p.rows - row;
    let outs = left(p.outs, out); // spare threads still reach the barriers

    var sums = mat4x4f();
    for (var k = 4u * member; k < p.depth; k += 4u * team_size()) {
        let w = weight_load_block(out * p.stride + k, p.stride, outs, p.depth - k);
        let x = src_load_block(row * p.stride + k, p.stride, min(rows, ROWS), p.depth - k);
        sums[0] += x[0] * w;
        if ROWS == 4u {
            sums[1] += x[1] * w;
            sums[2] += x[2] * w;
            sums[3] += x[3] * w;
        }
    }

    for (var i = 0u; i < ROWS; i++) {
        let sum = team_sum(sums[0], thread);
        if member == 0u && i < rows {
            let at = (row + i) * p.outs + out;
            dst_store(at, outs, sum + bias_load(out, outs * p.has_bias) + residual_load(at, outs * p.has_residual));
        }
        if ROWS == 4u {
            sums = mat4x4f(sums[1], sums[2], sums[3], sums[0]); // a variable index would leave the registers
            workgroupBarrier();
        }
    }
}
