// Overlap-add. A signal is cut into stretches of one hop, each beginning where a frame would,
// and those into p.parts runs. A line makes the p.turns stretches of one run, and first
// transforms the OVERLAP − 1 earlier frames that reach into it. p.first_frame may be negative.
fn looped_frame(line: u32, turn: u32) -> i32 {
    return p.first_frame + i32(line % p.parts * p.turns + turn) - i32(OVERLAP - 1u);
}

fn looped_row(line: u32, turn: u32) -> u32 {
    return line / p.parts * p.frames + u32(clamp(looped_frame(line, turn), 0, i32(p.frames) - 1));
}

fn is_frame(frame: i32) -> bool { return u32(frame) < p.frames; }

// A frame's share of the summed squared window.
fn weight_of(frame: i32, w: vec2f) -> vec2f { return select(vec2f(), w * w, is_frame(frame)); }

// Stores the two samples at point i + far of a frame's stretch. One that no window reaches is left as it is, 0.
fn emit(line: u32, frame: i32, i: u32, far: u32, sum: vec2f, weight: vec2f) {
    let v = sum / (f32(2u * POINTS) * select(vec2f(1.0), weight, weight > vec2f(1.17549435e-38)));
    let s = u32(p.start + frame * i32(p.hop)) + 2u * (i + far);
    let at = line / p.parts * p.length + s;
    if s < p.length {
        dst_set(at, v.x);
    }
    if s + 1u < p.length {
        dst_set(at + 1u, v.y);
    }
}
