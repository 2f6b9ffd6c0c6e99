// Windowed frames: each signal gives p.frames rows, p.hop samples apart. A real
// frame of even length goes two samples to a point (PACKED), so frames never
// share rounding error.
fn frame_start(row: u32) -> i32 { return p.start + i32(row % p.frames * p.hop); }

fn is_inside(row: u32) -> bool { return spans_inside(frame_start(row), select(POINTS, 2u * POINTS, PACKED)); }

fn source(row: u32, i: u32, inside: bool) -> vec2f {
    let signal = p.src + row / p.frames * p.length * select(1u, 2u, COMPLEX);
    let start = frame_start(row);
    if PACKED {
        let window = lookup(p.window, i);
        if SOURCE_ALIGNED & inside {
            return window * pairs[(signal + u32(start)) / 2u + i];
        }
        let s = start + i32(2u * i);
        return window * vec2f(sample(signal, s, inside), sample(signal, s + 1, inside));
    }
    var v = vec2f(sample(signal, start + i32(i), inside), 0.0);
    if COMPLEX {
        v.y = sample(signal + p.length, start + i32(i), inside);
    }
    return arena[p.window + i] * v;
}
