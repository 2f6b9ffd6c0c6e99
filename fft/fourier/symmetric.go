package fourier

// A workspace is a real transform with room for a sequence and its coefficients.
type workspace struct {
	fft   FFT
	seq   []float64
	coeff []complex128
}

func (w *workspace) reset(n int) {
	w.fft.Reset(n)
	w.seq, w.coeff = resized(w.seq, n), resized(w.coeff, n/2+1)
}

// DCT is the discrete cosine transform of type I, for sequences of one length.
type DCT struct {
	n int
	// The transform is that of the sequence's even extension. The known ways of
	// halving that work lose digits as n grows.
	period workspace
}

// NewDCT returns a DCT for sequences of length n. It panics if n is less than 2.
func NewDCT(n int) *DCT {
	t := new(DCT)
	t.Reset(n)
	return t
}

// Len returns the length of a sequence.
func (t *DCT) Len() int { return t.n }

// Reset changes the length of a sequence to n. It panics if n is less than 2.
func (t *DCT) Reset(n int) {
	t.n = atLeast(2, n)
	t.period.reset(2 * (n - 1))
}

// Transform writes the transform of src to dst, which may be src, and returns dst:
//
//	dst[k] = src[0] + (−1)^k·src[n−1] + 2·Σ src[j]·cos(π·jk/(n−1)),  0 < j < n−1
//
// Two transforms multiply a sequence by 2(n−1). It panics unless src has length
// n, and dst is nil or has length n.
func (t *DCT) Transform(dst, src []float64) []float64 {
	mustHave("sequence", len(src), t.n)
	if dst = destination(dst, t.n); t.n == 0 {
		return dst
	}
	seq := t.period.seq
	copy(seq, src)
	for j, v := range src[1:] {
		seq[len(seq)-1-j] = v
	}
	for k, c := range t.period.fft.Coefficients(t.period.coeff, seq) {
		dst[k] = real(c)
	}
	return dst
}

// DST is the discrete sine transform of type I, for sequences of one length.
type DST struct {
	n      int
	period workspace // of the odd extension
}

// NewDST returns a DST for sequences of length n.
func NewDST(n int) *DST {
	t := new(DST)
	t.Reset(n)
	return t
}

// Len returns the length of a sequence.
func (t *DST) Len() int { return t.n }

// Reset changes the length of a sequence to n.
func (t *DST) Reset(n int) {
	t.n = atLeast(0, n)
	t.period.reset(2 * (n + 1))
}

// Transform writes the transform of src to dst, which may be src, and returns dst:
//
//	dst[k] = 2·Σ src[j]·sin(π·(j+1)(k+1)/(n+1))
//
// Two transforms multiply a sequence by 2(n+1). It panics unless src has length
// n, and dst is nil or has length n.
func (t *DST) Transform(dst, src []float64) []float64 {
	mustHave("sequence", len(src), t.n)
	if dst = destination(dst, t.n); t.n == 0 {
		return dst
	}
	seq := t.period.seq
	seq[0], seq[t.n+1] = 0, 0
	for j, v := range src {
		seq[j+1], seq[len(seq)-1-j] = -v, v
	}
	for k, c := range t.period.fft.Coefficients(t.period.coeff, seq)[1:][:t.n] {
		dst[k] = imag(c)
	}
	return dst
}
