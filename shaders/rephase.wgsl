// Gives each magnitude the phase of src - momentum·prev, or a random one. It follows each.wgsl.

fn scramble(x: vec4u) -> vec4u {
    var h = (x ^ (x >> vec4u(16u))) * 0x85ebca6bu;
    h = (h ^ (h >> vec4u(13u))) * 0xc2b2ae35u;
    return h ^ (h >> vec4u(16u));
}

fn each(row: vec4u, bin: u32) {
    let i = row * p.columns + bin;
    let at = 2u * i - bin;
    let magnitude = magnitude_gather(i);
    var re = vec4f(0.0);
    var im = vec4f(0.0);
    if p.has_src != 0u {
        re = src_gather(at);
        im = src_gather(at + p.columns);
    } else if p.seed != 0u {
        let h = scramble(scramble(vec4u(p.seed)) + i);
        re = vec4f(bitcast<vec4i>(h << vec4u(16u)) >> vec4u(16u));
        im = vec4f(bitcast<vec4i>(h) >> vec4u(16u));
    }
    if p.has_prev != 0u {
        re -= p.momentum * prev_gather(at);
        im -= p.momentum * prev_gather(at + p.columns);
    }
    // Dividing by the larger part first keeps the squares within range.
    let size = larger(abs(re), abs(im));
    let has_phase = (size >= vec4f(MIN_NORMAL)) | is_nan(size);
    re = select(vec4f(1.0), re / size, has_phase);
    im = select(vec4f(0.0), im / size, has_phase);
    let gain = magnitude * inverseSqrt(re * re + im * im);
    dst_scatter(at, gain * re);
    dst_scatter(at + p.columns, gain * im);
}
