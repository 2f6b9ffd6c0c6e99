// Joins rows of reals and rows of imaginaries into split rows, or into their
// magnitudes. It follows each.wgsl.

fn each(row: vec4u, column: u32) {
    let i = row * p.columns + column;
    let re = re_gather(i);
    let im = im_gather(i);
    if p.envelope != 0u {
        dst_scatter(i, sqrt(re * re + im * im));
        return;
    }
    let at = 2u * i - column;
    dst_scatter(at, re);
    dst_scatter(at + p.columns, im);
}
