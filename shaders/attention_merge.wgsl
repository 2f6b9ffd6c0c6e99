// Joins the splits that an attention kernel left. Follows tensor.wgsl. PARTS
// threads share the splits of each quad of a head, and then join their parts in a tree.

const QUADS = THREADS / PARTS;

struct Part { sum: vec4f, peak: f32, total: f32 }

var<workgroup> parts: array<array<Part, QUADS>, PARTS>;

fn joined(a: Part, b: Part) -> Part {
    let top = max(a.peak, b.peak);
    let fade = exp2((vec2f(a.peak, b.peak) - top) * p.scale);
    return Part(a.sum * fade.x + b.sum * fade.y, top, a.total * fade.x + b.total * fade.y);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let quad = group_index(wid, groups) * QUADS + thread % QUADS;
    let part = thread / QUADS;
    let head_quads = (p.head_dim + 3u) / 4u;
    let head = quad / head_quads;
    let column = 4u * (quad % head_quads);

    var all = Part(vec4f(), -1e38, 0.0);
    for (var split = part; split < p.splits; split += PARTS) {
        let i = head * p.splits + split;
        all = joined(all, Part(sums_peek(i * p.head_dim + column), stats_at1(2u * i, 0u), stats_at1(2u * i, 1u)));
    }
    for (var half = PARTS / 2u; half > 0u; half /= 2u) {
        if part / half == 1u {
            parts[part][thread % QUADS] = all;
        }
        workgroupBarrier();
        if part < half {
            all = joined(all, parts[part + half][thread % QUADS]);
        }
    }
    if (part == 0u) & (head < p.heads) {
        dst_store(head * p.head_dim + column, p.head_dim - column, all.sum / all.total);
    }
}
