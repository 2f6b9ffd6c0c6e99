// Scales the bins of split rows, or turns them into magnitudes or powers. It follows each.wgsl.

const COMPLEX = 0u;
const MAGNITUDE = 1u;

fn each(row: vec4u, bin: u32) {
    let at = 2u * row * p.columns + bin;
    let re = src_gather(at);
    let im = src_gather(at + p.columns);
    let gain = select(p.gain, p.edge_gain, (bin == 0u) | (bin == p.nyquist));
    if p.output == COMPLEX {
        dst_scatter(at, gain * re);
        dst_scatter(at + p.columns, gain * im);
        return;
    }
    let power = re * re + im * im;
    let level = gain * select(power, sqrt(power), p.output == MAGNITUDE);
    dst_scatter(row * p.columns + bin, logged(level, p.log_factor, p.log_floor));
}
