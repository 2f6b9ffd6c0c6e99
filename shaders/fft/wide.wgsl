// Complex rows, WIDE adjacent points at a time. The inverse transform gives the
// two parts' addresses exchanged.
@group(0) @binding(2) var<storage, read_write> wide: array<Wide>;

struct Points { re: Wide, im: Wide }

fn load(line: u32, t: u32, far: u32) -> Points {
    let at = row_of(line) * (2u * N / WIDE) + t / WIDE;
    return Points(wide[p.src / WIDE + at + far / WIDE], wide[p.src_im / WIDE + at + far / WIDE]);
}

fn store(line: u32, t: u32, far: u32, re: Wide, im: Wide) {
    let at = row_of(line) * (2u * N / WIDE) + t / WIDE;
    wide[p.dst / WIDE + at + far / WIDE] = re * p.scale;
    wide[p.dst_im / WIDE + at + far / WIDE] = im * p.scale;
}
