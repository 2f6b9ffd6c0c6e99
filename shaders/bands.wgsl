// Maps rows of bins through a sparse bank: an invocation for each band of each row.

struct Params {
    dst: u32,
    src: u32,
    bank: u32,        // for each band its first bin, its weight count and its weights' place; then the weights
    count: u32,
    bins: u32,
    bands: u32,
    by_max: u32,
    log_factor: f32,  // of log2, or 0 for no logarithm
    log_floor: f32,
}

@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

// Four weighted bins from k on, with `spare` in place of those past the band's end.
fn weighted(bins: u32, weights: u32, k: u32, taps: u32, spare: f32) -> vec4f {
    let wanted = vec4u(k) + vec4u(0u, 1u, 2u, 3u);
    let at = min(wanted, vec4u(taps - 1u));
    let x = vec4f(arena[bins + at.x], arena[bins + at.y], arena[bins + at.z], arena[bins + at.w]);
    let w = vec4f(arena[weights + at.x], arena[weights + at.y], arena[weights + at.z], arena[weights + at.w]);
    return select(vec4f(spare), w * x, wanted == at);
}

const LOWEST = -3.4028234e38;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    if i >= p.count {
        return;
    }
    let band = p.bank + 3u * (i % p.bands);
    let bins = p.src + i / p.bands * p.bins + words[band];
    let taps = words[band + 1u];
    let weights = p.bank + words[band + 2u];

    // Four running results keep a wide band's sum accurate and its loop short.
    let by_max = p.by_max != 0u && taps > 0u;
    let spare = select(0.0, LOWEST, by_max);
    var r = vec4f(spare);
    for (var k = 0u; k < taps; k += 4u) {
        let x = weighted(bins, weights, k, taps, spare);
        r = select(r + x, max(r, x), by_max);
    }
    let v = select((r.x + r.y) + (r.z + r.w), max(max(r.x, r.y), max(r.z, r.w)), by_max);
    arena[p.dst + i] = select(v, p.log_factor * log2(max(v, p.log_floor)), p.log_factor != 0.0);
}
