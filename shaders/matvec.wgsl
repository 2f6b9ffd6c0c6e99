// Linear for few rows: a team of threads makes one output. Follows tensor.wgsl
// and team.wgsl.
//
// Neighbouring teams take the same weights for successive rows, so the weights
// come from memory once and from the cache after that.

struct Params {
    dst: u32, src: u32, weight: u32, bias: u32, residual: u32,
    rows: u32, outs: u32, depth: u32, stride: u32,
    has_bias: u32, has_residual: u32, team: u32,
}
@group(0) @binding(4) var<uniform> p: Params;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let item = group_index(wid, groups) * (THREADS / p.team) + thread / p.team;
    let member = thread & (p.team - 1u);
    let row = item % p.rows;
    let out = item / p.rows;
    let depth = select(0u, p.depth, out < p.outs); // spare threads still reach the barriers
    let x = p.src + row * p.stride;
    let w = p.weight + out * p.stride;

    // Four loads of weights are in flight at a time.
    let gap = 4u * p.team;
    var sum = vec4f();
    for (var k = 4u * member; k < depth; k += 4u * gap) {
        let counts = vec4u(depth - k, left(depth, k + gap), left(depth, k + 2u * gap), left(depth, k + 3u * gap));
        let w0 = load(w + k, counts.x);
        let w1 = load(w + k + gap, counts.y);
        let w2 = load(w + k + 2u * gap, counts.z);
        let w3 = load(w + k + 3u * gap, counts.w);
        sum = fma(w0, load(x + k, counts.x), sum);
        sum = fma(w1, load(x + k + gap, counts.y), sum);
        sum = fma(w2, load(x + k + 2u * gap, counts.z), sum);
        sum = fma(w3, load(x + k + 3u * gap, counts.w), sum);
    }
    var y = team_sum((sum.x + sum.y) + (sum.z + sum.w), thread, p.team);

    if member == 0u && out < p.outs {
        let at = row * p.outs + out;
        if p.has_bias == 1u {
            y += bitcast<f32>(words[p.bias + out]);
        }
        if p.has_residual == 1u {
            y += bitcast<f32>(words[p.residual + at]);
        }
        words[p.dst + at] = bitcast<u32>(y);
    }
}
