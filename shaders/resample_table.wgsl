// Lays out the taps for resample_tiles.wgsl, an invocation each: [tile][p.span][8][4].
// Output 8·c + x of a tile has its taps at [x][c], moved along by as far as its first
// sample lies past the tile's, and zeros around them.

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let i = (wid.x + wid.y * groups.x) * THREADS + lane;
    let tile = i / 32u / p.span;
    if tile >= p.tiles {
        return;
    }
    let output = 32u * tile + i % 4u * 8u + i / 4u % 8u;
    let position = p.fraction + output * p.down;
    let k = i / 32u % p.span - (position / p.up - (p.fraction + 32u * tile * p.down) / p.up);
    var tap = 0.0;
    if k < p.taps {
        let phase = position % p.up * p.phases;
        let at = phase / p.up * p.taps + k;
        tap = table_at(at);
        if phase % p.up != 0u {
            tap += f32(phase % p.up) / f32(p.up) * (table_at(at + p.taps) - tap);
        }
    }
    laid_set(i, tap);
}
