// As source_frames, for real frames of even length, two samples to a point. A
// frame first loses its mean, and then each sample a share of the one before it.
fn frame_start(row: u32) -> i32 { return p.start + i32(row % p.frames * p.hop); }

fn is_inside(row: u32) -> bool { return spans_inside(frame_start(row), 2u * POINTS); }

fn frame_index(row: u32) -> u32 { return row / p.frames * p.length + u32(frame_start(row)); }

// The sample before point i + far of a frame, or for the first point its own.
fn sample_before(row: u32, i: u32, far: u32, inside: bool) -> f32 {
    let near = select(2u * i + 1u, max(2u * i, 1u) - 1u, far == 0u);
    return sample(row / p.frames * p.length, frame_start(row) + i32(near), 2u * (max(far, 1u) - 1u), inside);
}

fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    var x: vec2f;
    var window: vec2f;
    if SOURCE_ALIGNED & inside {
        x = src_at2(frame_index(row) / 2u + i, far);
        window = window_at2(i, far);
    } else {
        let signal = row / p.frames * p.length;
        let s = frame_start(row) + i32(2u * i);
        x = vec2f(sample(signal, s, 2u * far, inside), sample(signal, s, 2u * far + 1u, inside));
        window = vec2f(window_at1(2u * i, 2u * far), window_at1(2u * i, 2u * far + 1u));
    }
    let mean = means_at(row);
    let before = vec2f(sample_before(row, i, far, inside), x.x);
    return window * ((x - mean) - p.emphasis * (before - mean));
}

// Two points of a frame that lies inside, and is aligned to four floats.
fn source2(row: u32, i: u32, far: u32) -> vec4f {
    let x = src_at4(frame_index(row) / 4u + i / 2u, far / 2u);
    let mean = means_at(row);
    let before = vec4f(sample_before(row, i, far, true), x.xyz);
    return window_at4(i / 2u, far / 2u) * ((x - mean) - p.emphasis * (before - mean));
}
