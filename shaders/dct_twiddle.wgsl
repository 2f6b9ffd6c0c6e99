// Converts between a cosine transform X and the half spectrum V of the
// reordered samples, a bin an invocation. With w = exp(−πi/2n) and X[n] = 0:
//
//     forward:  X[k] − i·X[n−k] = gain · wᵏ · V[k]
//     inverse:  V[k] = gain · w⁻ᵏ · (X[k] − i·X[n−k])
//
// Defines: THREADS, the workgroup size; INVERSE, 0 or 1.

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
    let x = row * p.n;
    let v = row * 2u * bins + k;
    let c = table_at(k);
    let s = table_at(bins + k);
    let gain = select(p.gain, p.first_gain, k == 0u);

    if INVERSE == 0u {
        let re = spectrum_at(v);
        let im = spectrum_at(v + bins);
        cosines_set(x + k, gain * (re * c - im * s));
        if k != 0u && 2u * k != p.n {
            cosines_set(x + p.n - k, -gain * (re * s + im * c));
        }
    } else {
        let low = cosines_at(x + k);
        var high = 0.0;
        if k != 0u {
            high = cosines_at(x + p.n - k);
        }
        spectrum_set(v, gain * (low * c - high * s));
        spectrum_set(v + bins, -gain * (low * s + high * c));
    }
}
