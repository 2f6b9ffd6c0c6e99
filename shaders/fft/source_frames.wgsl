// Windowed frames: each signal gives p.frames rows, p.hop samples apart. A real
// frame of even length goes two samples to a point (PACKED), so frames never
// share rounding error.
fn frame_start(row: u32) -> i32 { return p.start + i32(row % p.frames * p.hop); }

fn is_inside(row: u32) -> bool { return spans_inside(frame_start(row), select(POINTS, 2u * POINTS, PACKED)); }

// Where in src lies the first sample of a frame that lies inside its signal.
fn frame_index(row: u32) -> u32 { return row / p.frames * p.length + u32(frame_start(row)); }

// As sample, from src_im.
fn imaginary_sample(signal: u32, near: i32, far: u32, inside: bool) -> f32 {
    if inside {
        return src_im_at1(signal + u32(near), far);
    }
    let s = near + i32(far);
    return padded_value(s, src_im_at(signal + padded_place(s)));
}

fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let signal = row / p.frames * p.length;
    if PACKED {
        if SOURCE_ALIGNED & inside {
            return window_at2(i, far) * src_at2(frame_index(row) / 2u + i, far);
        }
        let s = frame_start(row) + i32(2u * i);
        return vec2f(window_at1(2u * i, 2u * far) * sample(signal, s, 2u * far, inside),
            window_at1(2u * i, 2u * far + 1u) * sample(signal, s, 2u * far + 1u, inside));
    }
    let s = frame_start(row) + i32(i);
    var v = vec2f(sample(signal, s, far, inside), 0.0);
    if COMPLEX {
        v.y = imaginary_sample(signal, s, far, inside);
    }
    return window_at1(i, far) * v;
}

// Two points of a packed frame that lies inside, and is aligned to four floats.
fn source2(row: u32, i: u32, far: u32) -> vec4f {
    return window_at4(i / 2u, far / 2u) * src_at4(frame_index(row) / 4u + i / 2u, far / 2u);
}
