// How a kernel reaches a buffer. BUF stands for the buffer's name: a kernel that
// calls src_at gets a copy of BUF_at for its buffer src. Indices count from the
// buffer's start. These build on the functions in the file for its width.

fn BUF_at(i: u32) -> f32 { return bitcast<f32>(BUF_get1(p.BUF + i)); }
fn BUF_set(i: u32, v: f32) { BUF_put1(p.BUF + i, bitcast<u32>(v)); }

// Element i + far of 1, 2 or 4 floats, of a buffer that is aligned to as many.
// Where far is a constant, adding it last lets many accesses share one address.
// i must not be negative. MASK covers the binding and so changes nothing, but up to 1 GiB it
// shows the compiler that the address cannot wrap round, which halves its check of the bounds.
fn BUF_at1(i: u32, far: u32) -> f32 { return bitcast<f32>(BUF_get1(((p.BUF + i) & MASK) + far)); }
fn BUF_at2(i: u32, far: u32) -> vec2f { return bitcast<vec2f>(BUF_get2(((p.BUF / 2u + i) & (MASK / 2u)) + far)); }
fn BUF_at4(i: u32, far: u32) -> vec4f { return bitcast<vec4f>(BUF_get4(((p.BUF / 4u + i) & (MASK / 4u)) + far)); }
fn BUF_set1(i: u32, far: u32, v: f32) { BUF_put1(((p.BUF + i) & MASK) + far, bitcast<u32>(v)); }
fn BUF_set2(i: u32, far: u32, v: vec2f) { BUF_put2(((p.BUF / 2u + i) & (MASK / 2u)) + far, bitcast<vec2u>(v)); }
fn BUF_set4(i: u32, far: u32, v: vec4f) { BUF_put4(((p.BUF / 4u + i) & (MASK / 4u)) + far, bitcast<vec4u>(v)); }

// Element i of 1, 2 or 4 words, for integers and for values that must keep their bits.
fn BUF_bits(i: u32) -> u32 { return BUF_get1(p.BUF + i); }
fn BUF_bits2(i: u32) -> vec2u { return BUF_get2(p.BUF / 2u + i); }
fn BUF_bits4(i: u32) -> vec4u { return BUF_get4(p.BUF / 4u + i); }
fn BUF_set_bits(i: u32, v: u32) { BUF_put1(p.BUF + i, v); }
fn BUF_set_bits2(i: u32, v: vec2u) { BUF_put2(p.BUF / 2u + i, v); }
fn BUF_set_bits4(i: u32, v: vec4u) { BUF_put4(p.BUF / 4u + i, v); }

// Half-word i. The other half of its word may be another thread's only if the buffer is atomic.
fn BUF_set_half(i: u32, bits: u32) {
    let shift = i % 2u * 16u;
    BUF_put_masked(p.BUF + i / 2u, 0xffffu << shift, (bits & 0xffffu) << shift);
}

// Four floats from anywhere.
fn BUF_gather(i: vec4u) -> vec4f {
    let at = p.BUF + i;
    return bitcast<vec4f>(vec4u(BUF_get1(at.x), BUF_get1(at.y), BUF_get1(at.z), BUF_get1(at.w)));
}

// The values at the places that are wanted, and spare for the others, whose offsets may be out of range.
fn BUF_gather_or(spare: f32, base: u32, offset: vec4u, wanted: vec4<bool>) -> vec4f {
    return select(vec4f(spare), BUF_gather(base + select(vec4u(0u), offset, wanted)), wanted);
}

fn BUF_scatter(i: vec4u, v: vec4f) {
    let at = p.BUF + i;
    let bits = bitcast<vec4u>(v);
    BUF_put1(at.x, bits.x);
    BUF_put1(at.y, bits.y);
    BUF_put1(at.z, bits.z);
    BUF_put1(at.w, bits.w);
}

// The rest are for the kernels that follow tensor.wgsl, and need its WIDE.

// load_bits reads min(count, 4) words and pads them with zeros.
fn BUF_load_bits(i: u32, count: u32) -> vec4u {
    let at = p.BUF + i;
    var v = vec4u();
    if count > 0u {
        if WIDE == 1u || (count >= 4u && at % 4u == 0u) {
            v = BUF_get4(at / 4u);
        } else {
            v.x = BUF_get1(at);
            if count > 1u { v.y = BUF_get1(at + 1u); }
            if count > 2u { v.z = BUF_get1(at + 2u); }
            if count > 3u { v.w = BUF_get1(at + 3u); }
        }
    }
    return v;
}

// store_bits writes the first min(count, 4) words of v.
fn BUF_store_bits(i: u32, count: u32, v: vec4u) {
    let at = p.BUF + i;
    if count > 0u {
        if WIDE == 1u || (count >= 4u && at % 4u == 0u) {
            BUF_put4(at / 4u, v);
        } else {
            BUF_put1(at, v.x);
            if count > 1u { BUF_put1(at + 1u, v.y); }
            if count > 2u { BUF_put1(at + 2u, v.z); }
            if count > 3u { BUF_put1(at + 3u, v.w); }
        }
    }
}

fn BUF_load(i: u32, count: u32) -> vec4f { return bitcast<vec4f>(BUF_load_bits(i, count)); }
fn BUF_store(i: u32, count: u32, v: vec4f) { BUF_store_bits(i, count, bitcast<vec4u>(v)); }

// peek reads four words even past the end of the buffer, where they may be anything. A load that
// waits on a condition holds up the thread, whereas this one may be in flight during other work.
fn BUF_peek(i: u32) -> vec4f {
    if WIDE == 1u {
        return BUF_at4(i / 4u, 0u);
    }
    return vec4f(BUF_at1(i, 0u), BUF_at1(i, 1u), BUF_at1(i, 2u), BUF_at1(i, 3u));
}

// peek_block does so in four rows, stride apart, for the columns of a matrix.
fn BUF_peek_block(i: u32, stride: u32) -> mat4x4f {
    return mat4x4f(BUF_peek(i), BUF_peek(i + stride), BUF_peek(i + 2u * stride), BUF_peek(i + 3u * stride));
}

// load_block reads a quad from each of min(rows, 4) rows, stride apart, into the columns of a matrix.
fn BUF_load_block(i: u32, stride: u32, rows: u32, count: u32) -> mat4x4f {
    return mat4x4f(
        BUF_load(i, select(0u, count, rows > 0u)),
        BUF_load(i + stride, select(0u, count, rows > 1u)),
        BUF_load(i + 2u * stride, select(0u, count, rows > 2u)),
        BUF_load(i + 3u * stride, select(0u, count, rows > 3u)),
    );
}

// load_spaced does so from four places, gap apart, of one row that has count words left.
fn BUF_load_spaced(i: u32, gap: u32, count: u32) -> mat4x4f {
    return mat4x4f(
        BUF_load(i, count),
        BUF_load(i + gap, left(count, gap)),
        BUF_load(i + 2u * gap, left(count, 2u * gap)),
        BUF_load(i + 3u * gap, left(count, 3u * gap)),
    );
}
