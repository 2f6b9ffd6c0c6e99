// The Hilbert transform of the half spectra of real rows, in place: every bin
// is multiplied by -i, but DC and Nyquist by 0. It follows each.wgsl.

fn each(row: vec4u, bin: u32) {
    let at = 2u * row * p.columns + bin;
    let gain = select(1.0, 0.0, (bin == 0u) | (2u * bin == p.n));
    let re = data_gather(at);
    let im = data_gather(at + p.columns);
    data_scatter(at, gain * im);
    data_scatter(at + p.columns, -gain * re);
}
