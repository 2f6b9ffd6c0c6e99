// The textbook FFT: one workgroup takes one row of N points, a power of two,
// through log2(N) radix-2 steps in workgroup memory. It is the baseline that the
// generated kernels are measured against. The inverse transform gives the two
// parts of src exchanged, and those of dst.

var<workgroup> x: array<vec2f, N>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lid: u32) {
    let row = wid.x + wid.y * grid.x;
    if row >= p.rows {
        return;
    }
    let base = row * 2u * N;

    for (var i = lid; i < N; i += THREADS) {
        let reversed = (reverseBits(i) >> 1u) >> (31u - LOG2_N);
        x[reversed] = vec2f(src_at(base + i), src_im_at(base + i));
    }
    workgroupBarrier();

    for (var span = 1u; span < N; span *= 2u) {
        for (var j = lid; j < N / 2u; j += THREADS) {
            let k = j % span;
            let low = 2u * (j - k) + k;
            let root = k * (N / span);
            let w = vec2f(roots_at(root), roots_at(root + 1u));
            let a = x[low];
            let b = x[low + span];
            let wb = vec2f(w.x * b.x - w.y * b.y, w.x * b.y + w.y * b.x);
            x[low] = a + wb;
            x[low + span] = a - wb;
        }
        workgroupBarrier();
    }

    for (var i = lid; i < N; i += THREADS) {
        dst_set(base + i, x[i].x * p.scale);
        dst_im_set(base + i, x[i].y * p.scale);
    }
}
