// As words.wgsl, for an array<atomic<u32>>.

fn BUF_get1(k: u32) -> u32 { return atomicLoad(&BINDING[k]); }
fn BUF_get2(k: u32) -> vec2u { return vec2u(BUF_get1(2u * k), BUF_get1(2u * k + 1u)); }
fn BUF_get4(k: u32) -> vec4u { return vec4u(BUF_get2(2u * k), BUF_get2(2u * k + 1u)); }
fn BUF_put1(k: u32, v: u32) { atomicStore(&BINDING[k], v); }
fn BUF_put2(k: u32, v: vec2u) { BUF_put1(2u * k, v.x); BUF_put1(2u * k + 1u, v.y); }
fn BUF_put4(k: u32, v: vec4u) { BUF_put2(2u * k, v.xy); BUF_put2(2u * k + 1u, v.zw); }
fn BUF_put_masked(k: u32, mask: u32, v: u32) { atomicAnd(&BINDING[k], ~mask); atomicOr(&BINDING[k], v); }
