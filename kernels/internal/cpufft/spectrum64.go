package cpufft

import "github.com/spectro/spectro/internal/butterfly"

// Spectrum64 returns the unscaled forward DFT of x in float64, for tables that
// must be good to float32's last bit. It costs len(x) times the sum of the
// prime factors of len(x), so it suits smooth lengths only. x is left as it is.
func Spectrum64(x []complex128) []complex128 {
	out := make([]complex128, len(x))
	if len(x) > 0 {
		newRoots(len(x)).dft(out, x, 1)
	}
	return out
}

// roots gives every n-th root of unity as a product from two tables of about
// √n entries, which is far quicker than a sine and nearly as exact.
type roots struct {
	shift        uint
	coarse, fine []complex128
}

func newRoots(n int) *roots {
	r := &roots{}
	for n>>r.shift > 1<<r.shift {
		r.shift++
	}
	r.coarse, r.fine = make([]complex128, n>>r.shift+1), make([]complex128, 1<<r.shift)
	for j := range r.coarse {
		r.coarse[j] = butterfly.Root(j<<r.shift, n)
	}
	for j := range r.fine {
		r.fine[j] = butterfly.Root(j, n)
	}
	return r
}

// at returns exp(−2πi·j/n) for j from 0 to n.
func (r *roots) at(j int) complex128 {
	return r.coarse[j>>r.shift] * r.fine[j&(1<<r.shift-1)]
}

// dft transforms every stride-th value of x into out, by decimation in time.
func (r *roots) dft(out, x []complex128, stride int) {
	n := len(out)
	if n == 1 {
		out[0] = x[0]
		return
	}
	radix := 2
	for n%radix != 0 {
		radix++
	}
	m := n / radix
	for j := range radix {
		r.dft(out[j*m:(j+1)*m], x[j*stride:], stride*radix)
	}
	if radix == 2 {
		for k := range m {
			a, b := out[k], out[k+m]*r.at(k*stride)
			out[k], out[k+m] = a+b, a-b
		}
		return
	}
	terms := make([]complex128, radix)
	for k := range m {
		for j := range terms {
			terms[j] = out[k+j*m] * r.at(j*k*stride)
		}
		for bin := range radix {
			sum := terms[0]
			for j := 1; j < radix; j++ {
				sum += terms[j] * r.at(j*bin%radix*m*stride)
			}
			out[k+bin*m] = sum
		}
	}
}
