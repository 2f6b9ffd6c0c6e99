// dst = src * factor * weight, a team of threads for each row. Follows
// tensor.wgsl and team.wgsl.
//
// A thread takes four quads at a time, a team's width apart. It keeps its first
// four in registers, so rows of up to 16 values a thread are read only once.

alias Term = f32;

fn load_four(at: u32, count: u32) -> mat4x4f { return src_load_spaced(at, 4u * team_size(), count); }

fn squares(x: mat4x4f) -> f32 {
    return (dot(x[0], x[0]) + dot(x[1], x[1])) + (dot(x[2], x[2]) + dot(x[3], x[3]));
}

// finish stores x, which came from the given column, times factor and weight.
fn finish(start: u32, column: u32, count: u32, x: mat4x4f, factor: f32) {
    var y = x * factor;
    if p.has_weight == 1u {
        let w = weight_load_spaced(column, 4u * team_size(), count);
        y = mat4x4f(y[0] * w[0], y[1] * w[1], y[2] * w[2], y[3] * w[3]);
    }
    let at = start + column;
    let gap = 4u * team_size();
    dst_store(at, count, y[0]);
    dst_store(at + gap, left(count, gap), y[1]);
    dst_store(at + 2u * gap, left(count, 2u * gap), y[2]);
    dst_store(at + 3u * gap, left(count, 3u * gap), y[3]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let row = group_index(wid, groups) * (THREADS / team_size()) + thread / team_size();
    let width = select(0u, p.width, row < p.rows); // spare threads still reach the barriers
    let start = row * p.width;
    let first = 4u * (thread & (team_size() - 1u));
    let step = 16u * team_size();

    let kept = load_four(start + first, left(width, first));
    var factor = 0.0;
    if p.has_factor == 1u {
        if row < p.rows {
            factor = factor_at(row);
        }
    } else {
        var sum = squares(kept);
        for (var column = first + step; column < width; column += step) {
            sum += squares(load_four(start + column, width - column));
        }
        factor = inverseSqrt(team_sum(sum, thread) / f32(p.width) + p.eps);
    }

    finish(start, first, left(width, first), kept, factor);
    for (var column = first + step; column < width; column += step) {
        finish(start, column, width - column, load_four(start + column, width - column), factor);
    }
}
