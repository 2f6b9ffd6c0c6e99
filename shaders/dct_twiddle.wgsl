// Converts between a cosine transform X and the half spectrum V of the
// reordered samples, a bin an invocation. With w = exp(−πi/2n) and X[n] = 0:
//
//     forward:  X[k] − i·X[n−k] = gain · wᵏ · V[k]
//     inverse:  V[k] = gain · w⁻ᵏ · (X[k] − i·X[n−k])
//
// Defines: THREADS, the workgroup size; INVERSE, 0 or 1.

struct Params {
    cosines: u32,  // rows of X
    spectrum: u32, // split rows of V
    table: u32,    // a split row of wᵏ
    first_gain: f32,
    gain: f32,
    n: u32,
    bins: u32, // in all rows
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) wid: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let i = (wid.x + wid.y * groups.x) * THREADS + thread;
    if i >= p.bins {
        return;
    }
    let bins = p.n / 2u + 1u;
    let row = i / bins;
    let k = i - row * bins;
    let x = p.cosines + row * p.n;
    let v = p.spectrum + row * 2u * bins + k;
    let c = arena[p.table + k];
    let s = arena[p.table + bins + k];
    let gain = select(p.gain, p.first_gain, k == 0u);

    if INVERSE == 0u {
        let re = arena[v];
        let im = arena[v + bins];
        arena[x + k] = gain * (re * c - im * s);
        if k != 0u && 2u * k != p.n {
            arena[x + p.n - k] = -gain * (re * s + im * c);
        }
    } else {
        let low = arena[x + k];
        var high = 0.0;
        if k != 0u {
            high = arena[x + p.n - k];
        }
        arena[v] = gain * (low * c - high * s);
        arena[v + bins] = -gain * (low * s + high * c);
    }
}
