// The Hilbert transform of the half spectra of real rows, in place: every bin
// is multiplied by -i, but DC and Nyquist by 0. It follows each.wgsl.

struct Params {
    rows: u32,
    columns: u32,
    data: u32,
    n: u32,  // reals in a row
}

fn each(row: vec4u, bin: u32) {
    let at = p.data + 2u * row * p.columns + bin;
    let gain = select(1.0, 0.0, (bin == 0u) | (2u * bin == p.n));
    let re = gather(at);
    let im = gather(at + p.columns);
    scatter(at, gain * im);
    scatter(at + p.columns, -gain * re);
}
