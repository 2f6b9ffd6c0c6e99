// Subtracts from each row the least-squares constant or line through its first
// values, and then windows it: a workgroup for each row.
//
// Defines: THREADS, the workgroup size, a power of two.

// The sums of x and of x·t, where t is the distance from the middle in units of the fitted length.
var<workgroup> sums: array<vec2f, THREADS>;

// An invocation takes four values a turn, to have that many loads in flight.
fn places(first: u32) -> vec4u { return first + THREADS * vec4u(0u, 1u, 2u, 3u); }

fn load(row: u32, k: vec4u) -> vec4f { return data_gather(row + min(k, vec4u(p.n - 1u))); }

fn distance_from_middle(k: vec4u) -> vec4f {
    return vec4f(vec4i(2u * k + 1u) - i32(p.fitted)) / f32(2u * p.fitted);
}

// x less a trend, which is a mean and a slope.
fn without(trend: vec2f, x: vec4f, k: vec4u) -> vec4f { return (x - trend.x) - trend.y * distance_from_middle(k); }

// The trend of what an earlier trend leaves of a row.
fn fit(row: u32, lane: u32, earlier: vec2f) -> vec2f {
    var sum = vec2f(0.0);
    for (var first = lane; first < p.fitted; first += 4u * THREADS) {
        let k = places(first);
        let x = select(vec4f(0.0), without(earlier, load(row, k), k), k < vec4u(p.fitted));
        sum += vec2f(dot(x, vec4f(1.0)), dot(x, distance_from_middle(k)));
    }
    sums[lane] = sum;
    for (var span = THREADS / 2u; span > 0u; span /= 2u) {
        workgroupBarrier();
        if lane < span {
            sums[lane] += sums[lane + span];
        }
    }
    workgroupBarrier();
    sum = sums[0];
    workgroupBarrier();
    let m = f32(p.fitted);
    return vec2f(sum.x / m, select(0.0, 12.0 * sum.y / (m - 1.0 / m), (p.sloped != 0u) & (p.fitted > 1u)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = wid.x + wid.y * groups.x;
    if index >= p.rows {
        return;
    }
    let row = index * p.n;
    // The second fit removes the rounding error of the first, which is large beside a small signal on a large offset.
    let coarse = fit(row, lane, vec2f(0.0));
    let fine = fit(row, lane, coarse);
    for (var first = lane; first < p.n; first += 4u * THREADS) {
        let k = places(first);
        // The select keeps a compiler from adding the two trends first.
        let rest = select(vec4f(0.0), without(coarse, load(row, k), k), k < vec4u(p.n));
        let v = without(fine, rest, k) * window_gather(min(k, vec4u(p.n - 1u)));
        data_set(row + k.x, v.x);
        if k.y < p.n { data_set(row + k.y, v.y); }
        if k.z < p.n { data_set(row + k.z, v.z); }
        if k.w < p.n { data_set(row + k.w, v.w); }
    }
}
