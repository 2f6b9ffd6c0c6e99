// A buffer whose BINDING is an array<u32>. k counts elements of 1, 2 or 4 words from the binding's start.

fn BUF_get1(k: u32) -> u32 { return BINDING[k]; }
fn BUF_get2(k: u32) -> vec2u { return vec2u(BINDING[2u * k], BINDING[2u * k + 1u]); }
fn BUF_get4(k: u32) -> vec4u { return vec4u(BUF_get2(2u * k), BUF_get2(2u * k + 1u)); }
fn BUF_put1(k: u32, v: u32) { BINDING[k] = v; }
fn BUF_put2(k: u32, v: vec2u) { BINDING[2u * k] = v.x; BINDING[2u * k + 1u] = v.y; }
fn BUF_put4(k: u32, v: vec4u) { BUF_put2(2u * k, v.xy); BUF_put2(2u * k + 1u, v.zw); }
fn BUF_put_masked(k: u32, mask: u32, v: u32) { BUF_put1(k, (BUF_get1(k) & ~mask) | v); }
