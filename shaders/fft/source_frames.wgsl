// Windowed frames: each signal gives p.frames rows, p.hop samples apart. A real
// frame of even length goes two samples to a point (PACKED), so frames never
// share rounding error.
fn frame_start(row: u32) -> i32 { return p.start + i32(row % p.frames * p.hop); }

fn is_inside(row: u32) -> bool { return spans_inside(frame_start(row), select(POINTS, 2u * POINTS, PACKED)); }

fn source(row: u32, i: u32, inside: bool) -> vec2f {
    let signal = row / p.frames * p.length;
    let start = frame_start(row);
    if PACKED {
        if SOURCE_ALIGNED & inside {
            return lookup(p.window, i) * pairs[(p.src + signal + u32(start)) / 2u + i];
        }
        let s = start + i32(2u * i);
        let window = vec2f(arena[p.window + 2u * i], arena[p.window + 2u * i + 1u]);
        return window * vec2f(sample(p.src + signal, s, inside), sample(p.src + signal, s + 1, inside));
    }
    var v = vec2f(sample(p.src + signal, start + i32(i), inside), 0.0);
    if COMPLEX {
        v.y = sample(p.src_im + signal, start + i32(i), inside);
    }
    return arena[p.window + i] * v;
}
