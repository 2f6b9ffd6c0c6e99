// The steps of a formula, on four points at once.
//
// Drivers simplify as if arithmetic were exact and had no NaN: x − x becomes 0,
// (x + y) − y becomes x, and a comparison becomes a min. So each result is hidden
// from them, by adding a zero that they cannot see to its bits, and NaN is tested
// by its bits. Sums and products are then rounded one by one, as on the CPU.

// The entry point sets these from the grid's third dimension. Parameters would
// not do: Mesa compiles a shader again for the values that they have.
var<private> zero: u32;
var<private> other_zero: u32;

const SIZE_BITS = vec4u(0x7fffffffu);
const INFINITY_BITS = vec4u(0x7f800000u);

fn hidden(x: vec4f) -> vec4f { return bitcast<vec4f>(bitcast<vec4u>(x) + zero); }

// Differs from hidden(x), for an operand that may equal the other one.
fn disguised(x: vec4f) -> vec4f { return bitcast<vec4f>(bitcast<vec4u>(x) + other_zero); }

fn splat(x: f32) -> vec4f { return vec4f(x); }
fn from_bits(bits: u32) -> vec4f { return bitcast<vec4f>(vec4u(bits + zero)); }
fn size_of(x: vec4f) -> vec4u { return bitcast<vec4u>(x) & SIZE_BITS; }

fn add(a: vec4f, b: vec4f) -> vec4f { return hidden(a + b); }
fn sub(a: vec4f, b: vec4f) -> vec4f { return hidden(a - disguised(b)); }
fn mul(a: vec4f, b: vec4f) -> vec4f { return hidden(a * b); }
fn mul_add(a: vec4f, b: vec4f, c: vec4f) -> vec4f { return hidden(fma(a, b, c)); }

// Adds a correction to an estimate, unless that is 0, infinite or NaN.
fn corrected(estimate: vec4f, correction: vec4f) -> vec4f {
    return hidden(select(estimate, estimate + correction, size_of(correction) - 1u < INFINITY_BITS - 1u));
}

// A GPU multiplies by a reciprocal. That is 0 for the largest divisors, which are
// scaled first, and may miss an exact quotient, which would spoil floor(col/7).
fn div(a: vec4f, b: vec4f) -> vec4f {
    let scale = select(vec4f(1.0), vec4f(0.25), abs(b) > vec4f(0x1p126f));
    let above = a * scale;
    let below = disguised(b * scale);
    let quotient = hidden(above / below);
    return corrected(quotient, hidden(fma(-quotient, below, above)) / below);
}

fn root(x: vec4f) -> vec4f {
    let estimate = hidden(sqrt(x));
    return corrected(estimate, 0.5 * hidden(fma(-estimate, estimate, x)) / estimate);
}

fn copy_sign(size: vec4f, donor: vec4f) -> vec4f {
    return bitcast<vec4f>(size_of(size) | (bitcast<vec4u>(donor) & ~SIZE_BITS));
}

fn ordered(a: vec4f, b: vec4f) -> vec4<bool> { return max(size_of(a), size_of(b)) <= INFINITY_BITS; }

fn if_less(a: vec4f, b: vec4f, yes: vec4f, no: vec4f) -> vec4f { return select(no, yes, (a < b) & ordered(a, b)); }
fn if_at_most(a: vec4f, b: vec4f, yes: vec4f, no: vec4f) -> vec4f { return select(no, yes, (a <= b) & ordered(a, b)); }

fn unit(x: vec4f) -> vec4f {
    return bitcast<vec4f>(vec4u(0x7f000000u) - clamp(bitcast<vec4u>(x) & INFINITY_BITS, vec4u(0x00800000u), vec4u(0x7e800000u)));
}

// Scaling by a power of two keeps the squares within range.
fn hypot(a: vec4f, b: vec4f) -> vec4f {
    let down = unit(abs(a) + abs(b));
    let x = mul(a, down);
    let y = mul(b, down);
    return mul(root(x * x + y * y), unit(down));
}

fn exponent(x: vec4f) -> vec4f { return vec4f(bitcast<vec4u>(x) >> vec4u(23u)) - 127.0; }

// Adding 2^23 leaves the biased exponent in the low bits.
fn power2(n: vec4f) -> vec4f { return bitcast<vec4f>(bitcast<vec4u>(n + 8388735.0) << vec4u(23u)); }

// The 32 bits of 1/2π that follow the first place − 32.
fn turn_bits(place: vec4u) -> vec4u {
    var words = array<u32, 7>(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    var high = vec4u(0u);
    var low = vec4u(0u);
    for (var i = 0u; i < 6u; i++) {
        let here = place / 32u == vec4u(i);
        high = select(high, vec4u(words[i]), here);
        low = select(low, vec4u(words[i + 1u]), here);
    }
    let shift = place % 32u;
    return (high << shift) | ((low >> vec4u(1u)) >> (31u - shift));
}

// Takes whole turns off the angles of 4096 or more. An angle is m·2^e with m
// whole, and only the bits of 1/2π from place e on add to its fraction of a turn.
fn wrap(x: vec4f) -> vec4f {
    let size = size_of(x);
    let large = size >= vec4u(0x45800000u);
    if !any(large) {
        return x;
    }
    let m = (size & vec4u(0x7fffffu)) | vec4u(0x800000u);
    let place = (size >> vec4u(23u)) - 118u;
    let turns = m * turn_bits(place) + vec4u(vec4f(m) * vec4f(turn_bits(place + 32u)) * 0x1p-32f);
    let angle = vec4f(bitcast<vec4i>(turns)) * select(vec4f(1.4629181e-9), vec4f(-1.4629181e-9), x < vec4f(0.0));
    return hidden(select(x, select(angle, from_bits(0x7fc00000u), size >= INFINITY_BITS), large));
}
