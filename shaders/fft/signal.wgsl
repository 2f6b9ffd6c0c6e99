// Where to find sample s of a signal of p.length samples. PADDING says what lies
// outside: zeros (0), the signal reflected about its end samples (1), or repeated (2).
fn padded_place(s: i32) -> u32 {
    if PADDING == 1u {
        let period = max(2u * p.length - 2u, 1u);
        let folded = u32(abs(s)) % period;
        return min(folded, period - folded);
    }
    if PADDING == 2u {
        return (u32(s) + p.length) % p.length;
    }
    return min(u32(s), p.length - 1u);
}

fn padded_value(s: i32, found: f32) -> f32 { return select(0.0, found, (PADDING != 0u) | (u32(s) < p.length)); }

// Sample near + far of the signal that begins at an index of src.
fn sample(signal: u32, near: i32, far: u32, inside: bool) -> f32 {
    if inside {
        return src_at1(signal + u32(near), far);
    }
    let s = near + i32(far);
    return padded_value(s, src_at(signal + padded_place(s)));
}

// Whether the span samples from s on all lie inside a signal.
fn spans_inside(s: i32, span: u32) -> bool { return (s >= 0) & (u32(s) + span <= p.length); }
