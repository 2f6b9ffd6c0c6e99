// Windowed frames: each signal gives p.frames rows, p.hop samples apart. A real
// frame of even length goes two samples to a point (PACKED), so frames never
// share rounding error.
fn frame_start(row: u32) -> i32 { return p.start + i32(row % p.frames * p.hop); }

fn is_inside(row: u32) -> bool { return spans_inside(frame_start(row), select(POINTS, 2u * POINTS, PACKED)); }

// The arena index of the first sample of a frame that lies inside its signal.
fn frame_index(row: u32) -> u32 { return p.src + row / p.frames * p.length + u32(frame_start(row)); }

fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let signal = row / p.frames * p.length;
    if PACKED {
        if SOURCE_ALIGNED & inside {
            return lookup(p.window, i, far) * lookup(frame_index(row), i, far);
        }
        let s = frame_start(row) + i32(2u * i);
        let window = p.window + 2u * i + 2u * far;
        return vec2f(arena[window] * sample(p.src + signal, s, 2u * far, inside),
            arena[window + 1u] * sample(p.src + signal, s, 2u * far + 1u, inside));
    }
    let s = frame_start(row) + i32(i);
    var v = vec2f(sample(p.src + signal, s, far, inside), 0.0);
    if COMPLEX {
        v.y = sample(p.src_im + signal, s, far, inside);
    }
    return arena[p.window + i + far] * v;
}

// Two points of a packed frame that lies inside, and is aligned to four floats.
fn source2(row: u32, i: u32, far: u32) -> vec4f {
    return lookup2(p.window, i / 2u, far / 2u) * lookup2(frame_index(row), i / 2u, far / 2u);
}
