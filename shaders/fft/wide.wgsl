// Complex rows, WIDE adjacent points at a time. The inverse transform gives the
// two parts exchanged. at_wide stands for at2 or at4, and set_wide likewise.

struct Points { re: Wide, im: Wide }

fn load(line: u32, t: u32, far: u32) -> Points {
    let at = split_index(row_of(line), t) / WIDE;
    return Points(src_at_wide(at, spread(far) / WIDE), src_im_at_wide(at, spread(far) / WIDE));
}

fn store(line: u32, t: u32, far: u32, re: Wide, im: Wide) {
    let at = split_index(row_of(line), t) / WIDE;
    dst_set_wide(at, spread(far) / WIDE, re * p.scale);
    dst_im_set_wide(at, spread(far) / WIDE, im * p.scale);
}
