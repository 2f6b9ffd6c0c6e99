// The reordering that turns a cosine transform into a real FFT: a row of v is
// the even samples of a row of x, then the odd ones backwards.
//
// Defines: THREADS, the workgroup size; INVERSE, 0 to write v and 1 to write x.

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) wid: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let i = (wid.x + wid.y * groups.x) * THREADS + thread;
    if i >= p.samples {
        return;
    }
    let j = i % p.n;
    let moved = i - j + select(j / 2u, p.n - 1u - j / 2u, j % 2u == 1u);
    if INVERSE == 0u {
        v_set(moved, x_at(i));
    } else {
        x_set(i, v_at(moved));
    }
}
