// The mean of the first p.fitted samples of each frame, with zeros outside its
// signal. It follows team.wgsl, with a team for each frame.
//
// Defines: THREADS and LEAST_THREADS, both the workgroup size; WIDE, 1 if the
// frames lie inside their signals and are whole, aligned quads.

alias Term = f32;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = (wid.x + wid.y * groups.x) * (THREADS / p.team) + thread / p.team;
    let row = min(index, p.rows - 1u);
    let signal = row / p.frames * p.samples;
    let start = p.start + i32(row % p.frames * p.hop);
    var sum = vec4f();
    for (var first = thread % p.team; first < (p.fitted >> (2u * WIDE)); first += 4u * p.team) {
        let k = first + p.team * vec4u(0u, 1u, 2u, 3u);
        if WIDE == 1u {
            let quads = p.fitted / 4u;
            let at = (signal + u32(start)) / 4u + min(k, vec4u(quads - 1u));
            let loaded = mat4x4f(src_at4(at.x, 0u), src_at4(at.y, 0u), src_at4(at.z, 0u), src_at4(at.w, 0u));
            sum += loaded * select(vec4f(), vec4f(1.0), k < vec4u(quads));
            continue;
        }
        let at = vec4u(start + vec4i(k));
        sum += src_gather_or(0.0, signal, at, (k < vec4u(p.fitted)) & (at < vec4u(p.samples)));
    }
    let total = team_sum((sum.x + sum.y) + (sum.z + sum.w), thread);
    if (thread % p.team == 0u) & (index < p.rows) {
        dst_set(row, total / f32(p.fitted));
    }
}
