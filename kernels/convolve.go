package kernels

// Convolve convolves each row x of Src with each filter h of Filter:
//
//	Dst[row][filter][i] = Σ h[k] · x[Start+i-k]    for i below Len
//
// Outside its N points a row is zero, or repeats if Circular is set. So Start 0
// and Len N+taps-1 give the full convolution, and other values any part of it.
// With a complex Filter the rows of Src and Dst are split complex rows.
// Dst must not overlap Src.
//
// Short filters are applied directly and others by FFT, whichever costs less.
type Convolve struct {
	Dst, Src Buffer
	Filter   *Filter
	N        int  // points in a row of Src
	Start    int  // index of the first output in the full convolution
	Len      int  // points in a row of Dst
	Circular bool // needs a filter of at most N taps
}

// maxConvolveIndex keeps index arithmetic far from overflow.
const maxConvolveIndex = 1<<31 - 1

func (o Convolve) rows() int { return o.Src.Len() / (o.Filter.parts * o.N) }

func (o Convolve) check(c *checker) error {
	switch {
	case o.Filter == nil || o.Filter.n == 0:
		c.failf("Filter is missing; make one with NewFilter")
	case o.N < 1 || o.N > maxConvolveIndex:
		c.failf("N is %d; want 1 to %d points a row", o.N, maxConvolveIndex)
	case o.Start < 0 || o.Len < 0 || o.Start > maxConvolveIndex-o.Len:
		c.failf("Start is %d and Len is %d; want neither negative, and a sum of at most %d", o.Start, o.Len, maxConvolveIndex)
	case o.Circular && o.Filter.n > o.N:
		c.failf("a circular filter of %d taps is longer than the rows of %d points", o.Filter.n, o.N)
	case o.Src.Len()%(o.Filter.parts*o.N) != 0:
		c.failf("Src holds %d values; want whole rows of %d", o.Src.Len(), o.Filter.parts*o.N)
	default:
		c.reads("Src", o.Src, o.Src.Len())
		c.writes("Dst", o.Dst, c.size(o.rows(), o.Filter.count, o.Filter.parts, o.Len))
	}
	return c.err()
}

// gpuDirectTaps is the longest filter that a GPU applies directly. The direct
// kernel loads two values for each tap; overlap-save costs about as much as
// sixteen loads for each output, whatever the filter.
const gpuDirectTaps = 8

func (o Convolve) onGPU(g *gpuPlan) error {
	switch {
	case o.rows() == 0 || o.Len == 0:
		return nil
	case o.Filter.n <= gpuDirectTaps:
		return o.directOnGPU(g)
	default:
		return o.byFFTOnGPU(g)
	}
}

// byFFTOnGPU sees to it that overlapSave gets circular work only as whole
// periods: any other range is copied out of one.
func (o Convolve) byFFTOnGPU(g *gpuPlan) error {
	if !o.Circular || o.Start == 0 && o.Len == o.N {
		return o.overlapSave(g)
	}
	period := o
	period.Dst, period.Start, period.Len = Temp(o.Src.Len()*o.Filter.count), 0, o.N
	if err := period.overlapSave(g); err != nil {
		return err
	}
	o.Src, o.Filter = period.Dst, identityFilter
	return o.directOnGPU(g)
}

var identityFilter = &Filter{taps: []float32{1}, n: 1, count: 1, parts: 1}

type convolveParams struct {
	dst, src, taps    Buffer
	n, len            int // points in a row of src and of dst
	start             int
	tapCount, filters int
	outputs           int // rows · filters · len
	period            int // n if rows wrap round, else 0
}

func (o Convolve) directOnGPU(g *gpuPlan) error {
	const threads = 256
	f := o.Filter
	taps := f.derived(filterKey{kind: "taps"}, len(f.taps), func(x []float32) { copy(x, f.taps) })
	outputs, period := o.rows()*f.count*o.Len, 0
	if o.Circular {
		period = o.N
	}
	k := loadKernel("convolve", define("THREADS", threads), define("PARTS", f.parts))
	dispatch(g, k, ceilDiv(outputs, threads), convolveParams{
		dst: o.Dst, src: o.Src, taps: taps, n: o.N, len: o.Len, start: o.Start,
		tapCount: f.n, filters: f.count, outputs: outputs, period: period,
	})
	return nil
}
