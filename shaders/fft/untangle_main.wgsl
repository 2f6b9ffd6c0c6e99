// The last kernel of a real transform too long for one workgroup.
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) wid: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lid: u32) {
    let line = (wid.x + wid.y * grid.x) * THREADS + lid;
    if is_live(line) {
        let row = row_of(line);
        let k = place_of(line);
        let bins = untangle(k, source(row, k, true), source(row, (POINTS - k) % POINTS, true));
        sink(row, k, bins.low);
        sink(row, POINTS - k, bins.high);
    }
}
