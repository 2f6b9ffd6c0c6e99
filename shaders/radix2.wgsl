// The textbook FFT: one workgroup takes one row of N points, a power of two,
// through log2(N) radix-2 steps in workgroup memory. It is the baseline that the
// generated kernels are measured against.

struct Params {
    src: u32, src_im: u32, // the inverse transform gives these exchanged
    dst: u32, dst_im: u32, // and these
    roots: u32,            // exp(−2πi·k/N) for k under N/2, interleaved
    rows: u32,
    scale: f32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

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
        x[reversed] = vec2f(arena[p.src + base + i], arena[p.src_im + base + i]);
    }
    workgroupBarrier();

    for (var span = 1u; span < N; span *= 2u) {
        for (var j = lid; j < N / 2u; j += THREADS) {
            let k = j % span;
            let low = 2u * (j - k) + k;
            let root = p.roots + k * (N / span);
            let w = vec2f(arena[root], arena[root + 1u]);
            let a = x[low];
            let b = x[low + span];
            let wb = vec2f(w.x * b.x - w.y * b.y, w.x * b.y + w.y * b.x);
            x[low] = a + wb;
            x[low + span] = a - wb;
        }
        workgroupBarrier();
    }

    for (var i = lid; i < N; i += THREADS) {
        arena[p.dst + base + i] = x[i].x * p.scale;
        arena[p.dst_im + base + i] = x[i].y * p.scale;
    }
}
