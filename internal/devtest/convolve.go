package devtest

// Convolve is the float64 reference for kernels.Convolve on one row x and one
// filter h, which are split complex rows if parts is 2. It returns the count
// outputs from index start of the full convolution.
func Convolve(x, h []float32, parts, start, count int, circular bool) []float64 {
	n, taps := len(x)/parts, len(h)/parts
	y := make([]float64, parts*count)
	for i := range count {
		first, end := max(0, start+i-n+1), min(taps, start+i+1)
		if circular {
			first, end = 0, taps
		}
		for k := first; k < end; k++ {
			j := start + i - k
			if circular {
				j = (j + n) % n
			}
			y[i] += float64(h[k]) * float64(x[j])
			if parts == 2 {
				y[i] -= float64(h[taps+k]) * float64(x[n+j])
				y[count+i] += float64(h[k])*float64(x[n+j]) + float64(h[taps+k])*float64(x[j])
			}
		}
	}
	return y
}
