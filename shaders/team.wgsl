// Sums across a team: a power of two of neighbouring threads that share a row.
// The kernel declares Term, the type that is summed, and p.team.

var<workgroup> team_terms: array<Term, THREADS>;

// team_size is a constant where it can be: only the smallest workgroups hold several teams.
fn team_size() -> u32 {
    return select(p.team, THREADS, THREADS > LEAST_THREADS);
}

// team_sum gives each thread its team's total. The whole workgroup must call it.
// Each round adds four terms, which halves the barriers of a binary tree.
fn team_sum(term: Term, thread: u32) -> Term {
    let team = team_size();
    let member = thread & (team - 1u);
    team_terms[thread] = term;
    workgroupBarrier();
    var live = team;
    while live >= 4u {
        live /= 4u;
        if member < live {
            team_terms[thread] = (team_terms[thread] + team_terms[thread + live])
                + (team_terms[thread + 2u * live] + team_terms[thread + 3u * live]);
        }
        workgroupBarrier();
    }
    var sum = team_terms[thread - member];
    if live == 2u {
        sum += team_terms[thread - member + 1u];
    }
    return sum;
}
