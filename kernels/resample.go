package kernels

import "github.com/spectro/spectro/internal/vec"

// Resample reads each row x of Src at evenly spaced fractional positions
// through a polyphase filter. Output j lies at (Offset + j·Down)/Up. With i that
// position's floor and f its fraction,
//
//	Dst[row][j] = Σ h[k] · x[i+k]    for k below Taps
//
// where h is row f·phases of Table, interpolated linearly between two rows if
// that is no whole number. Table has phases+1 rows of Taps values; with Up phases
// nothing is interpolated. A row of Src is zero outside its N points.
// Dst must not overlap Src. A sample that is not finite may also spoil outputs near those that read it.
type Resample struct {
	Dst, Src Buffer
	Table    Buffer
	Taps     int
	Up, Down int   // each from 1 to 2^30
	Offset   int64 // may be negative
	N, Len   int   // points in a row of Src and of Dst
}

const maxResampleFactor = 1 << 30

func (o Resample) rows() int   { return o.Src.Len() / o.N }
func (o Resample) phases() int { return o.Table.Len()/o.Taps - 1 }

// position returns where output j lies: at whole + fraction/Up.
func (o Resample) position(j int) (whole, fraction int) {
	t, up := o.Offset+int64(j)*int64(o.Down), int64(o.Up)
	rest := (t%up + up) % up
	return int((t - rest) / up), int(rest)
}

func (o Resample) check(c *checker) error {
	reach := int64(maxConvolveIndex) * int64(o.Up)
	switch {
	case min(o.Up, o.Down) < 1 || max(o.Up, o.Down) > maxResampleFactor:
		c.failf("Up is %d and Down is %d; want each from 1 to %d", o.Up, o.Down, maxResampleFactor)
	case o.Taps < 1 || o.Taps > MaxTaps:
		c.failf("Taps is %d; want 1 to %d", o.Taps, MaxTaps)
	case o.Table.Len()%o.Taps != 0 || o.phases() < 1:
		c.failf("Table holds %d values; want two or more whole rows of %d", o.Table.Len(), o.Taps)
	case o.N < 1 || o.Src.Len()%o.N != 0:
		c.failf("Src holds %d values and N is %d; want whole rows of at least one point", o.Src.Len(), o.N)
	case o.Len < 0 || o.Len > maxConvolveIndex:
		c.failf("Len is %d; want 0 to %d", o.Len, maxConvolveIndex)
	case o.Offset < -reach || o.Offset > reach-int64(o.Len)*int64(o.Down):
		c.failf("Offset %d and Len %d reach more than %d points from the start of a row", o.Offset, o.Len, maxConvolveIndex)
	default:
		c.reads("Src", o.Src, o.Src.Len())
		c.reads("Table", o.Table, o.Table.Len())
		c.writes("Dst", o.Dst, c.size(o.rows(), o.Len))
	}
	return c.err()
}

type resampleParams struct {
	dst, src         Buffer
	table            Buffer // phases + 1 rows of taps values
	n, len, rows     int    // n and len are the points in a row of src and of dst
	perRow           int    // invocations
	stride, up, down int
	whole, fraction  int // the first output's position; whole wraps round if negative
	phases, taps     int
	firstTap, endTap int
}

func (o Resample) onGPU(g *gpuPlan) error {
	const (
		threads = 256
		// mostShare is how many outputs of one phase an invocation makes, if a row has that many.
		mostShare = 8
	)
	if o.rows()*o.Len == 0 || o.decimateOnGPU(g) || o.inTiles(g) {
		return nil
	}
	share, stride := mostShare, roundUp(threads, o.Up)
	if o.Len/share < stride {
		share, stride = 1, o.Len
	}
	perRow := ceilDiv(o.Len, share*stride) * stride
	k := loadKernel("resample", define("THREADS", threads), define("SHARE", share))
	whole, fraction := o.position(0)
	tapsPerDispatch := maxLoopTurns / 2 / (share + 2)
	for first := 0; first < o.Taps; first += tapsPerDispatch {
		dispatch(g, k, ceilDiv(o.rows()*perRow, threads), resampleParams{
			dst: o.Dst, src: o.Src, table: o.Table, n: o.N, len: o.Len, rows: o.rows(), perRow: perRow, stride: stride,
			up: o.Up, down: o.Down, whole: whole, fraction: fraction, phases: o.phases(), taps: o.Taps,
			firstTap: first, endTap: min(first+tapsPerDispatch, o.Taps),
		})
	}
	return nil
}

func (o Resample) onCPU(c *cpuRun) error {
	if bins := o.decimationBins(); bins > 0 {
		return o.decimateOnCPU(c, bins)
	}
	t := resampleTask{Resample: o, dst: c.floats(o.Dst), src: c.floats(o.Src), table: c.floats(o.Table)}
	// Outputs that are Up apart share a phase, and vec.Dots is fastest on
	// DotsWidth of them. A tile's input should stay in the cache meanwhile.
	const tileInputs = 4096
	t.tileLen = int(max(1, min(tileInputs, tileInputs*int64(o.Up)/int64(o.Down))))
	if o.phases() == o.Up && max(o.Up, o.Down) <= tileInputs {
		t.tileLen = ceilDiv(t.tileLen, vec.DotsWidth*o.Up) * vec.DotsWidth * o.Up
	}
	t.tiles = ceilDiv(o.Len, t.tileLen)
	return spread(c, t, o.rows()*t.tiles, 2*o.Taps*min(t.tileLen, o.Len), resampleTask.run)
}

type resampleTask struct {
	Resample
	dst, src, table []float32
	tileLen, tiles  int
}

func (t resampleTask) run(w *worker, from, to int) {
	spare := w.Scratch(int(int64(t.tileLen-1)*int64(t.Down)/int64(t.Up)) + 1 + t.Taps)
	for item := from; item < to; item++ {
		row, j := item/t.tiles, item%t.tiles*t.tileLen
		dst := t.dst[row*t.Len:][j:min(j+t.tileLen, t.Len)]
		first, fraction := t.position(j)
		last, _ := t.position(j + len(dst) - 1)
		t.tile(dst, extended(spare[:last-first+t.Taps], t.src[row*t.N:][:t.N], first, false), fraction)
	}
}

// tile fills dst, whose first output lies at fraction/Up in x.
func (t *resampleTask) tile(dst, x []float32, fraction int) {
	phases, step, stepFraction := t.phases(), t.Down/t.Up, t.Down%t.Up
	exact, perFraction := phases == t.Up, float64(phases)/float64(t.Up)
	for j, at := 0, 0; j < len(dst) && (j < t.Up || !exact); j++ {
		if exact {
			vec.Dots(dst[j:], t.Up, x[at:], t.Down, t.table[fraction*t.Taps:][:t.Taps])
		} else {
			phase := float64(fraction) * perFraction
			below := int(phase)
			dst[j] = vec.DotBetween(x[at:][:t.Taps], t.table[below*t.Taps:][:2*t.Taps], float32(phase-float64(below)))
		}
		if at, fraction = at+step, fraction+stepFraction; fraction >= t.Up {
			at, fraction = at+1, fraction-t.Up
		}
	}
}
