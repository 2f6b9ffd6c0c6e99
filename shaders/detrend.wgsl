// Subtracts from each row the least-squares constant or line through its first
// values, and then optionally windows it: a workgroup for each row.

struct Params {
    data: u32,
    window: u32,
    rows: u32,
    n: u32,
    fitted: u32,  // values that the fit covers
    sloped: u32,
    windowed: u32,
}

@group(0) @binding(0) var<storage, read_write> arena: array<f32>;
@group(0) @binding(4) var<uniform> p: Params;

// The sums of x and of x·t, where t is the distance from the middle in units of the fitted length.
var<workgroup> sums: array<vec2f, THREADS>;

fn distance_from_middle(k: u32) -> f32 {
    return f32(i32(2u * k + 1u) - i32(p.fitted)) / f32(2u * p.fitted);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let row = wid.x + wid.y * groups.x;
    if row >= p.rows {
        return;
    }
    let x = p.data + row * p.n;

    var sum = vec2f(0.0);
    for (var k = lane; k < p.fitted; k += THREADS) {
        sum += arena[x + k] * vec2f(1.0, distance_from_middle(k));
    }
    sums[lane] = sum;
    for (var span = THREADS / 2u; span > 0u; span /= 2u) {
        workgroupBarrier();
        if lane < span {
            sums[lane] += sums[lane + span];
        }
    }
    workgroupBarrier();

    let m = f32(p.fitted);
    let mean = sums[0].x / m;
    var slope = 0.0;
    if p.sloped != 0u && p.fitted > 1u {
        slope = 12.0 * sums[0].y / (m - 1.0 / m);
    }
    for (var k = lane; k < p.n; k += THREADS) {
        var v = arena[x + k] - mean - slope * distance_from_middle(k);
        if p.windowed != 0u {
            v *= arena[p.window + k];
        }
        arena[x + k] = v;
    }
}
