package kernels

type decimateParams struct {
	dst, src, table  Buffer
	n, len, rows     int // n and len are the points in a row of src and of dst
	perRow           int // workgroups
	team, down, taps int
	whole            int // the first output's position, which wraps round if negative
}

// decimateOnGPU lowers a Resample that keeps one sample in Down, and reports
// whether o is one that decimate.wgsl takes.
func (o Resample) decimateOnGPU(g *gpuPlan) bool {
	const (
		threads = 128
		share   = 16 // outputs of a team
		// mostTerms bounds the taps of a phase, which are summed one after another.
		mostTerms = 256
		// A team of leastDown reads a whole sector of memory. On an H100, tiles
		// take 0.73 of this kernel's time at Down 3, and 1.6 times it at Down 32.
		leastDown = 8
	)
	phases, terms := ceilDiv(o.Down, threads), ceilDiv(o.Taps, o.Down) // of a thread, and of a phase
	if o.Up != 1 || o.Down < leastDown || o.Down > o.Taps || terms > mostTerms || phases*(terms/4+2) > maxLoopTurns/2 {
		return false
	}
	team := ceilDiv(o.Down, phases)
	perRow := ceilDiv(o.Len, threads/team*share)
	dispatch(g, loadKernel("decimate", define("THREADS", threads)), o.rows()*perRow, decimateParams{
		dst: o.Dst, src: o.Src, table: o.Table, n: o.N, len: o.Len, rows: o.rows(), perRow: perRow,
		team: team, down: o.Down, taps: o.Taps, whole: int(o.Offset),
	})
	return true
}
