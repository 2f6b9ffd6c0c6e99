package vec

// firRun is how many terms FIR and Dots add up before they bank the sum. The
// error of a float32 sum grows with the root of its length; at 64 it is 2e-7.
const firRun = 64

// FIR adds gain times the valid convolution of src with taps to dst:
//
//	dst[i] += gain * Σ taps[k] * src[i+len(taps)-1-k]
//
// src has len(dst)+len(taps)-1 values and must not overlap dst. An output does
// not depend on where in dst it falls.
func FIR(dst, src, taps []float32, gain float32) {
	mustMatch(len(src), len(dst)+len(taps)-1)
	for len(taps) > 0 {
		n := min(len(taps), firRun)
		fir(dst, src[len(taps)-n:], taps[:n], gain)
		taps = taps[n:]
	}
}

func fir(dst, src, taps []float32, gain float32) {
	if Active != Plain {
		const step = 8 * piece / firRun
		for i := 0; i < len(dst); i += step {
			firVector(&dst[i], &src[i], &taps[0], min(step, len(dst)-i), len(taps), gain)
		}
		return
	}
	for i := range dst {
		var sum float32
		x := src[i:][:len(taps)]
		for k, h := range taps {
			sum += h * x[len(x)-1-k]
		}
		dst[i] += gain * sum
	}
}

// DotsWidth is how many outputs Dots makes at a time.
const DotsWidth = 8

// Dots slides taps along src, for every i with i*dstStride inside dst:
//
//	dst[i*dstStride] = Dot(taps, src[i*srcStride:][:len(taps)])
//
// The order of a sum may depend on where it falls.
func Dots(dst []float32, dstStride int, src []float32, srcStride int, taps []float32) {
	i := 0
	if len(taps) > 0 && Active != Plain {
		for ; (i+DotsWidth-1)*dstStride < len(dst); i += DotsWidth {
			windows := src[i*srcStride:][:(DotsWidth-1)*srcStride+len(taps)]
			var sums [DotsWidth]float32
			if len(taps) <= Active.lanes()*firRun {
				dotsVector(&sums[0], &windows[0], &taps[0], srcStride, len(taps))
			} else {
				sums = longDots(windows, srcStride, taps)
			}
			for j := range sums {
				dst[(i+j)*dstStride] = sums[j]
			}
		}
	}
	for ; i*dstStride < len(dst); i++ {
		dst[i*dstStride] = Dot(taps, src[i*srcStride:][:len(taps)])
	}
}

func longDots(windows []float32, stride int, taps []float32) (sums [DotsWidth]float32) {
	var banked [DotsWidth]float64
	run := Active.lanes() * firRun
	for k := 0; k < len(taps); k += run {
		dotsVector(&sums[0], &windows[k], &taps[k], stride, min(run, len(taps)-k))
		for j := range sums {
			banked[j] += float64(sums[j])
		}
	}
	for j := range sums {
		sums[j] = float32(banked[j])
	}
	return sums
}

// DotBetween returns the dot product of x with a row that lies a fraction of
// the way from the first half of rows to the second.
func DotBetween(x, rows []float32, fraction float32) float32 {
	mustMatch(2*len(x), len(rows))
	a, b := Dot(x, rows[:len(x)]), Dot(x, rows[len(x):])
	return a + fraction*(b-a)
}
