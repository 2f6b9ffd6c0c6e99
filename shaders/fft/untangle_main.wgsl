// The last kernel of a real transform too long for one workgroup.
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lid: u32) {
    let line = (wid.x + wid.y * grid.x) * THREADS + lid;
    if is_live(line) {
        let row = row_of(line);
        let k = place_of(line);
        let bins = untangle(mirror(k), source(row, k, 0u, true), source(row, (POINTS - k) % POINTS, 0u, true));
        sink(row, k, 0u, bins.low);
        sink(row, POINTS - k, 0u, bins.high);
    }
}
