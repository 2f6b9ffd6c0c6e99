package fourier

import "github.com/spectro/spectro/internal/butterfly"

// QuarterWaveFFT is the cosine and sine transforms of types II and III, for
// sequences of one length.
//
// Its methods write to dst, which may be their other argument, and return dst.
// They panic unless that argument has length n, and dst is nil or has length n.
// Coefficients followed by Sequence multiply a sequence by 4n.
type QuarterWaveFFT struct {
	// Makhoul's method: the even samples and then the odd ones backwards have the
	// transform V, and the cosine transform of type II is Re shifts[k]·V[k] at k,
	// and −Im of that at n−k.
	work   workspace
	shifts []complex128 // exp(−πi·k/2n)
}

// NewQuarterWaveFFT returns a QuarterWaveFFT for sequences of length n. It panics if n is less than 1.
func NewQuarterWaveFFT(n int) *QuarterWaveFFT {
	t := new(QuarterWaveFFT)
	t.Reset(n)
	return t
}

// Len returns the length of a sequence.
func (t *QuarterWaveFFT) Len() int { return t.work.fft.n }

// Reset changes the length of a sequence to n. It panics if n is less than 1.
func (t *QuarterWaveFFT) Reset(n int) {
	t.work.reset(n)
	t.shifts = resized(t.shifts, n/2+1)
	for k := range t.shifts {
		t.shifts[k] = butterfly.Root(k, 4*n)
	}
}

// CosCoefficients is the cosine transform of type III:
//
//	dst[k] = seq[0] + 2·Σ seq[j]·cos(π·j(2k+1)/2n),  j > 0
func (t *QuarterWaveFFT) CosCoefficients(dst, seq []float64) []float64 {
	return t.coefficients(dst, seq, false)
}

// SinCoefficients is the sine transform of type III:
//
//	dst[k] = (−1)^k·seq[n−1] + 2·Σ seq[j]·sin(π·(j+1)(2k+1)/2n),  j < n−1
func (t *QuarterWaveFFT) SinCoefficients(dst, seq []float64) []float64 {
	return t.coefficients(dst, seq, true)
}

// CosSequence is the cosine transform of type II:
//
//	dst[j] = 4·Σ coeff[k]·cos(π·j(2k+1)/2n)
func (t *QuarterWaveFFT) CosSequence(dst, coeff []float64) []float64 {
	return t.sequence(dst, coeff, false)
}

// SinSequence is the sine transform of type II:
//
//	dst[j] = 4·Σ coeff[k]·sin(π·(j+1)(2k+1)/2n)
func (t *QuarterWaveFFT) SinSequence(dst, coeff []float64) []float64 {
	return t.sequence(dst, coeff, true)
}

// symmetry returns how a sine transform differs from a cosine one: its sequence
// runs backwards, from first by step, and its odd coefficients change sign.
func symmetry(n int, sine bool) (first, step int, sign float64) {
	if sine {
		return n - 1, -1, -1
	}
	return 0, 1, 1
}

func (t *QuarterWaveFFT) coefficients(dst, seq []float64, sine bool) []float64 {
	n, w := t.Len(), &t.work
	mustHave("sequence", len(seq), n)
	if dst = destination(dst, n); n == 0 {
		return dst
	}
	first, step, sign := symmetry(n, sine)
	w.coeff[0] = complex(seq[first], 0)
	for k := 1; k < len(w.coeff); k++ {
		v := t.shifts[k] * complex(seq[first+step*k], seq[first+step*(n-k)])
		w.coeff[k] = complex(real(v), -imag(v))
	}
	v := w.fft.Sequence(w.seq, w.coeff)
	for j := range n / 2 {
		dst[2*j], dst[2*j+1] = v[j], sign*v[n-1-j]
	}
	if n%2 == 1 {
		dst[n-1] = v[n/2]
	}
	return dst
}

func (t *QuarterWaveFFT) sequence(dst, coeff []float64, sine bool) []float64 {
	n, w := t.Len(), &t.work
	mustHave("coefficients", len(coeff), n)
	if dst = destination(dst, n); n == 0 {
		return dst
	}
	first, step, sign := symmetry(n, sine)
	for j := range n / 2 {
		w.seq[j], w.seq[n-1-j] = 4*coeff[2*j], 4*sign*coeff[2*j+1]
	}
	if n%2 == 1 {
		w.seq[n/2] = 4 * coeff[n-1]
	}
	v := w.fft.Coefficients(w.coeff, w.seq)
	dst[first] = real(v[0])
	for k := 1; k < len(v); k++ {
		c := t.shifts[k] * v[k]
		dst[first+step*(n-k)], dst[first+step*k] = -imag(c), real(c)
	}
	return dst
}
