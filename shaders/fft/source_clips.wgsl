// As source_frames, for real frames of even length from signals of unequal length.
// For each row, clips has four words: where in src its signal begins, the signal's
// length, and the row of the signal's first frame. Such frames are seldom aligned.
fn frame_start(row: u32) -> i32 { return p.start + i32((row - clips_bits4(row).z) * p.hop); }

fn is_inside(row: u32) -> bool {
    let s = frame_start(row);
    return (s >= 0) & (u32(s) + 2u * POINTS <= clips_bits4(row).y);
}

// Sample s of a clip, outside which lie zeros or, if PADDING is 1, its reflection.
fn padded(clip: vec4u, s: i32) -> f32 {
    if PADDING == 1u {
        let period = max(2u * clip.y - 2u, 1u);
        let folded = u32(abs(s)) % period;
        return src_at(clip.x + min(folded, period - folded));
    }
    return select(0.0, src_at(clip.x + min(u32(s), clip.y - 1u)), u32(s) < clip.y);
}

fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let clip = clips_bits4(row);
    let s = frame_start(row) + i32(2u * i);
    if inside {
        return window_at2(i, far) * vec2f(src_at1(clip.x + u32(s), 2u * far), src_at1(clip.x + u32(s), 2u * far + 1u));
    }
    return window_at2(i, far) * vec2f(padded(clip, s + i32(2u * far)), padded(clip, s + i32(2u * far + 1u)));
}
