// Scales the bins of split rows, or turns them into magnitudes or powers. It follows each.wgsl.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    src: u32,
    nyquist: u32,  // the bin besides 0 that takes edge_gain
    output: u32,
    gain: f32,
    edge_gain: f32,
    log_factor: f32,
    log_floor: f32,
}

const COMPLEX = 0u;
const MAGNITUDE = 1u;

fn each(row: vec4u, bin: u32) {
    let at = 2u * row * p.columns + bin;
    let re = gather(p.src + at);
    let im = gather(p.src + at + p.columns);
    let gain = select(p.gain, p.edge_gain, (bin == 0u) | (bin == p.nyquist));
    if p.output == COMPLEX {
        scatter(p.dst + at, gain * re);
        scatter(p.dst + at + p.columns, gain * im);
        return;
    }
    let power = re * re + im * im;
    let level = gain * select(power, sqrt(power), p.output == MAGNITUDE);
    scatter(p.dst + row * p.columns + bin, logged(level, p.log_factor, p.log_floor));
}
