package window

import "gonum.org/v1/gonum/floats"

// CoherentGain returns the mean of a window's values: the factor by which it
// scales a tone that lies on a bin. It is NaN for no values.
func CoherentGain(values []float64) float64 {
	return floats.Sum(values) / float64(len(values))
}

// NoiseBandwidth returns a window's equivalent noise bandwidth in bins,
// n·Σw²/(Σw)². Times the width of a bin, it is the ratio of a power spectrum
// to a power spectral density. It is not finite if the values sum to zero.
func NoiseBandwidth(values []float64) float64 {
	sum := floats.Sum(values)
	return float64(len(values)) * floats.Dot(values, values) / (sum * sum)
}
