package butterfly

import "math"

// Root returns exp(−2πi·j/n) for any j. The angle is reduced to the first
// octant in integers, so the result is good to the last bit or two, is exact
// on the axes, and has equal parts on the diagonals.
func Root(j, n int) complex128 {
	turn := int64(n)
	eighths := (int64(j)%turn + turn) % turn * 8
	octant, rest := eighths/turn, eighths%turn
	if octant%2 == 1 {
		rest = turn - rest
	}
	s, c := math.Sincos(math.Pi / 4 * float64(rest) / float64(turn))
	if rest == turn {
		s, c = math.Sqrt2/2, math.Sqrt2/2
	}
	if (octant+1)&2 != 0 {
		s, c = c, s
	}
	if (octant+2)&4 != 0 {
		c = -c
	}
	if octant < 4 {
		s = -s
	}
	return complex(c, s)
}

// Chirp returns Bluestein's exp(−πi·j²/n). The square is reduced modulo 2n as
// an integer: in floating point it would lose the phase for large j.
func Chirp(j, n int) complex128 {
	return Root(int(int64(j)*int64(j)%int64(2*n)), 2*n)
}
