// A bin's power or magnitude.
fn level(i: u32, far: u32, v: vec2f) -> f32 {
    let power = dot(v, v);
    if MAGNITUDE {
        return sqrt(power) * gain(i, far);
    }
    return power * gain(i, far);
}

// A level as it is stored. The comparison lets a NaN through, where max would hide it.
fn stored(value: f32) -> f32 {
    if LOG {
        return p.log_factor * log2(select(value, p.log_floor, value < p.log_floor));
    }
    return value;
}
