// Gives each magnitude the phase of src - momentum·prev, or a random one. It follows each.wgsl.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    magnitude: u32,
    src: u32,
    prev: u32,
    given: u32,  // how many of src and prev there are
    momentum: f32,
    seed: u32,
}

fn scramble(x: vec4u) -> vec4u {
    var h = (x ^ (x >> vec4u(16u))) * 0x85ebca6bu;
    h = (h ^ (h >> vec4u(13u))) * 0xc2b2ae35u;
    return h ^ (h >> vec4u(16u));
}

fn each(row: vec4u, bin: u32) {
    let i = row * p.columns + bin;
    let at = 2u * i - bin;
    let magnitude = gather(p.magnitude + i);
    var re = vec4f(0.0);
    var im = vec4f(0.0);
    if p.given > 0u {
        re = gather(p.src + at);
        im = gather(p.src + at + p.columns);
    } else if p.seed != 0u {
        let h = scramble(scramble(vec4u(p.seed)) + i);
        re = vec4f(bitcast<vec4i>(h << vec4u(16u)) >> vec4u(16u));
        im = vec4f(bitcast<vec4i>(h) >> vec4u(16u));
    }
    if p.given > 1u {
        re -= p.momentum * gather(p.prev + at);
        im -= p.momentum * gather(p.prev + at + p.columns);
    }
    // Dividing by the larger part first keeps the squares within range.
    let size = max(abs(re), abs(im));
    let has_phase = size >= vec4f(MIN_NORMAL);
    re = select(vec4f(1.0), re / size, has_phase);
    im = select(vec4f(0.0), im / size, has_phase);
    let gain = magnitude * inverseSqrt(re * re + im * im);
    scatter(p.dst + at, gain * re);
    scatter(p.dst + at + p.columns, gain * im);
}
