// Joins rows of reals and rows of imaginaries into split rows, or into their
// magnitudes. It follows each.wgsl.

struct Params {
    rows: u32,
    columns: u32,
    dst: u32,
    re: u32,
    im: u32,
    envelope: u32,
}

fn each(row: vec4u, column: u32) {
    let i = row * p.columns + column;
    let re = gather(p.re + i);
    let im = gather(p.im + i);
    if p.envelope != 0u {
        scatter(p.dst + i, sqrt(re * re + im * im));
        return;
    }
    let at = p.dst + 2u * i - column;
    scatter(at, re);
    scatter(at + p.columns, im);
}
