// Sums the auto and cross powers of runs of split rows. It follows each.wgsl,
// with a row for each run and a column for each bin.
// dst is [run][4][bins]: |x|², |y|², and the two parts of conj(x)·y.

fn each(row: vec4u, bin: u32) {
    let bins = p.columns;
    var xx = vec4f(0.0);
    var yy = vec4f(0.0);
    var re = vec4f(0.0);
    var im = vec4f(0.0);
    for (var turn = 0u; turn < p.run; turn++) {
        let frame = row * p.run + turn;
        let at = 2u * frame * bins + bin;
        let exists = frame < vec4u(p.frames);
        let x_re = x_gather_or(0.0, 0u, at, exists);
        let x_im = x_gather_or(0.0, bins, at, exists);
        let y_re = y_gather_or(0.0, 0u, at, exists);
        let y_im = y_gather_or(0.0, bins, at, exists);
        xx += x_re * x_re + x_im * x_im;
        yy += y_re * y_re + y_im * y_im;
        re += x_re * y_re + x_im * y_im;
        im += x_re * y_im - x_im * y_re;
    }
    let at = 4u * row * bins + bin;
    dst_scatter(at, xx);
    dst_scatter(at + bins, yy);
    dst_scatter(at + 2u * bins, re);
    dst_scatter(at + 3u * bins, im);
}
