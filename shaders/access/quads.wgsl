// As words.wgsl, for an array<vec4u>.

fn BUF_get1(k: u32) -> u32 { return BINDING[k / 4u][k % 4u]; }
fn BUF_get2(k: u32) -> vec2u { return vec2u(BINDING[k / 2u][k % 2u * 2u], BINDING[k / 2u][k % 2u * 2u + 1u]); }
fn BUF_get4(k: u32) -> vec4u { return BINDING[k]; }
fn BUF_put1(k: u32, v: u32) { BINDING[k / 4u][k % 4u] = v; }
fn BUF_put2(k: u32, v: vec2u) { BUF_put1(2u * k, v.x); BUF_put1(2u * k + 1u, v.y); }
fn BUF_put4(k: u32, v: vec4u) { BINDING[k] = v; }
fn BUF_put_masked(k: u32, mask: u32, v: u32) { BUF_put1(k, (BUF_get1(k) & ~mask) | v); }
