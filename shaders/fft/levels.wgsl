// A bin's power or magnitude.
fn level(i: u32, far: u32, v: vec2f) -> f32 {
    let power = dot(v, v);
    if MAGNITUDE {
        return sqrt(power) * gain(i, far);
    }
    return power * gain(i, far);
}

// A level as it is stored. max would hide a NaN, and compilers turn a comparison into max.
fn stored(value: f32) -> f32 {
    if LOG {
        let is_nan = (bitcast<u32>(value) & 0x7fffffffu) > 0x7f800000u;
        return p.log_factor * log2(select(max(value, p.log_floor), value, is_nan));
    }
    return value;
}
