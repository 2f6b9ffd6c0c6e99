// Gives each magnitude the phase of src - momentum·prev, or a random one: an invocation for each bin.

struct Params {
    dst: u32,
    magnitude: u32,
    src: u32,
    prev: u32,
    count: u32,
    bins: u32,
    given: u32,  // how many of src and prev there are
    momentum: f32,
    seed: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

const MIN_NORMAL = 1.17549435e-38;

fn scramble(x: u32) -> u32 {
    var h = (x ^ (x >> 16u)) * 0x85ebca6bu;
    h = (h ^ (h >> 13u)) * 0xc2b2ae35u;
    return h ^ (h >> 16u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let at = 2u * i - i % p.bins;
    var z = vec2f(0.0);
    if p.given > 0u {
        z = vec2f(arena[p.src + at], arena[p.src + at + p.bins]);
    } else if p.seed != 0u {
        let h = bitcast<i32>(scramble(scramble(p.seed) + i));
        z = vec2f(f32((h << 16u) >> 16u), f32(h >> 16u));
    }
    if p.given > 1u {
        z -= p.momentum * vec2f(arena[p.prev + at], arena[p.prev + at + p.bins]);
    }
    // Dividing by the larger part first keeps the squares within range.
    let size = max(abs(z.x), abs(z.y));
    var unit = vec2f(1.0, 0.0);
    if size >= MIN_NORMAL {
        unit = normalize(z / size);
    }
    let m = arena[p.magnitude + i];
    arena[p.dst + at] = m * unit.x;
    arena[p.dst + at + p.bins] = m * unit.y;
}
