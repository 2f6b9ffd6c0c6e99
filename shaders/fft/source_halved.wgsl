// A first step of radix 2 down the columns of planes of 2 · p.half rows. Rows 2q and 2q + 1 are
// the sum and the twiddled difference of rows q and q + p.half, which the cache serves twice.
fn source(row: u32, i: u32, far: u32, inside: bool) -> vec2f {
    let q = row / 2u % p.half;
    let upper = split_index(row / 2u / p.half * 2u * p.half + q, i);
    let lower = upper + p.half * (2u * POINTS);
    let odd = row % 2u;
    let sum = vec2f(src_at1(upper, far), src_im_at1(upper, far)) + (1.0 - 2.0 * f32(odd)) * vec2f(src_at1(lower, far), src_im_at1(lower, far));
    return mul(sum, roots_at2(q * odd, 0u));
}
