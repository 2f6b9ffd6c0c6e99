// As words.wgsl, for a buffer that is bound twice: BINDING is an array<u32>, and
// TWIN an array<vec4u>. The compiler assumes that they do not alias, so a kernel
// must reach each word through one of them alone.

fn BUF_get1(k: u32) -> u32 { return BINDING[k]; }
fn BUF_get2(k: u32) -> vec2u { return vec2u(BINDING[2u * k], BINDING[2u * k + 1u]); }
fn BUF_get4(k: u32) -> vec4u { return TWIN[k]; }
fn BUF_put1(k: u32, v: u32) { BINDING[k] = v; }
fn BUF_put2(k: u32, v: vec2u) { BINDING[2u * k] = v.x; BINDING[2u * k + 1u] = v.y; }
fn BUF_put4(k: u32, v: vec4u) { TWIN[k] = v; }
fn BUF_put_masked(k: u32, mask: u32, v: u32) { BUF_put1(k, (BUF_get1(k) & ~mask) | v); }
