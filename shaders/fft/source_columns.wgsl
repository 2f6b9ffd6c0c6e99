fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let at = column_index(row, i);
    return vec2f(src_at1(at, far * DOWN), src_im_at1(at, far * DOWN));
}
