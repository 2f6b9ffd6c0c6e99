// Sample near + far of the signal of p.length samples that begins at an arena index.
// Unless it is known to lie inside, PADDING says what is found outside: zeros
// (0), the signal reflected about its end samples (1), or repeated (2).
fn sample(signal: u32, near: i32, far: u32, inside: bool) -> f32 {
    if inside {
        return arena[signal + u32(near) + far];
    }
    let s = near + i32(far);
    if PADDING == 1u {
        let period = max(2u * p.length - 2u, 1u);
        let folded = u32(abs(s)) % period;
        return arena[signal + min(folded, period - folded)];
    }
    if PADDING == 2u {
        return arena[signal + (u32(s) + p.length) % p.length];
    }
    return select(0.0, arena[signal + min(u32(s), p.length - 1u)], u32(s) < p.length);
}

// Whether the span samples from s on all lie inside a signal.
fn spans_inside(s: i32, span: u32) -> bool { return (s >= 0) & (u32(s) + span <= p.length); }
