package cpufft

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

// dft transforms every stride-th value of x into out, by decimation in time.
func (r *roots) dft(out, x []complex128, stride int) {
	n := len(out)
	switch n {
	case 1:
		out[0] = x[0]
		return
	case 2:
		out[0], out[1] = x[0]+x[stride], x[0]-x[stride]
		return
	case 4:
		out[0], out[1], out[2], out[3] = dft4(x[0], x[stride], x[2*stride], x[3*stride])
		return
	case 8:
		out[0], out[2], out[4], out[6] = dft4(x[0]+x[4*stride], x[stride]+x[5*stride], x[2*stride]+x[6*stride], x[3*stride]+x[7*stride])
		out[1], out[3], out[5], out[7] = dft4(x[0]-x[4*stride], (x[stride]-x[5*stride])*r.at(stride),
			(x[2*stride]-x[6*stride])*-1i, (x[3*stride]-x[7*stride])*r.at(3*stride))
		return
	}
	radix := 4
	if oddPart := n / (n & -n); oddPart > 1 {
		for radix = 3; oddPart%radix != 0; {
			radix += 2
		}
	}
	m := n / radix
	for j := range radix {
		r.dft(out[j*m:(j+1)*m], x[j*stride:], stride*radix)
	}
	if radix != 4 {
		r.joinOdd(out, radix, stride)
		return
	}
	a, b, c, d := out[:m], out[m:][:m], out[2*m:][:m], out[3*m:][:m]
	for k := range a {
		w := r.at(k * stride)
		square := w * w
		a[k], b[k], c[k], d[k] = dft4(a[k], b[k]*w, c[k]*square, d[k]*(w*square))
	}
}

func dft4(a, b, c, d complex128) (x0, x1, x2, x3 complex128) {
	turned := complex(imag(b-d), real(d-b))
	return a + c + (b + d), a - c + turned, a + c - (b + d), a - c - turned
}

// joinOdd makes one transform of the radix that lie side by side in out.
func (r *roots) joinOdd(out []complex128, radix, stride int) {
	m := len(out) / radix
	var room [2 * 13]complex128
	spare := append(room[:0], make([]complex128, 2*radix)...)
	terms, unit := spare[:radix], spare[radix:]
	for j := range unit {
		unit[j] = r.at(j * m * stride)
	}
	for k := range m {
		first := out[k]
		// terms holds the sum of inputs j and radix−j at j, and their difference at radix−j.
		for j := 1; 2*j < radix; j++ {
			a, b := out[k+j*m]*r.at(j*k*stride), out[k+(radix-j)*m]*r.at((radix-j)*k*stride)
			terms[j], terms[radix-j] = a+b, a-b
			out[k] += a + b
		}
		for bin := 1; 2*bin < radix; bin++ {
			even, odd := first, complex128(0)
			for j, angle := 1, bin; 2*j < radix; j++ {
				cos, sin, sum, difference := real(unit[angle]), imag(unit[angle]), terms[j], terms[radix-j]
				even += complex(cos*real(sum), cos*imag(sum))
				odd += complex(-sin*imag(difference), sin*real(difference))
				if angle += bin; angle >= radix {
					angle -= radix
				}
			}
			out[k+bin*m], out[k+(radix-bin)*m] = even+odd, even-odd
		}
	}
}
