package spectral

import (
	"fmt"
	"math"
	"math/big"
)

// ShiftFrequency moves the spectrum of the I/Q signal re + i·im up by hz, in place:
// it multiplies sample n by exp(2πi·hz·n/rate). The slices hold the samples from
// n = first on, so a long signal may be shifted in pieces, in any order. The phase
// is counted in 2⁻⁶⁴ of a turn, and so is within 10⁻⁷ turns after 10¹² samples.
func ShiftFrequency(re, im []float32, first int64, hz, rate float64) error {
	if err := checkRate(rate); err != nil {
		return err
	}
	if len(re) != len(im) || !(math.Abs(hz) <= math.MaxFloat64) {
		return fmt.Errorf("spectral: cannot shift %d real and %d imaginary parts by %g Hz; want equal lengths and a finite shift", len(re), len(im), hz)
	}
	whole := new(big.Int).Lsh(big.NewInt(1), 64)
	turns := new(big.Rat).Quo(new(big.Rat).SetFloat64(hz), new(big.Rat).SetFloat64(rate))
	scaled := new(big.Int).Mul(turns.Num(), whole)
	step := scaled.Mod(scaled.Div(scaled, turns.Denom()), whole).Uint64()
	phasor := func(n int64) (sin, cos float64) {
		return math.Sincos(float64(int64(step*uint64(n))) * 0x1p-63 * math.Pi)
	}

	// Each sample's phasor is the product of its span's and one from a table.
	const span = 512
	var table [span][2]float64
	for i := range min(span, len(re)) {
		table[i][0], table[i][1] = phasor(int64(i))
	}
	for at := 0; at < len(re); at += span {
		sin0, cos0 := phasor(first + int64(at))
		x, y := re[at:min(at+span, len(re))], im[at:]
		for i := range x {
			sin, cos := float32(sin0*table[i][1]+cos0*table[i][0]), float32(cos0*table[i][1]-sin0*table[i][0])
			x[i], y[i] = x[i]*cos-y[i]*sin, x[i]*sin+y[i]*cos
		}
	}
	return nil
}
