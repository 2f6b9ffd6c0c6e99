package cpufft

import (
	"testing"
	"unsafe"
)

// The garbage collector stops the program if it finds a pointer past the end of a large slice.
func TestWalksKeepTheirPointersWithinTheRow(t *testing.T) {
	const n = 8
	row := make([]float32, 2*n, 4*n)
	for _, f := range []form{0, srcPairs, dstPairs, allPairs} {
		j := job[float32]{dst: row, src: row, form: f}
		dst, src := j.sides(n)
		for side, p := range map[form]parts[float32]{dstPairs: dst, srcPairs: src} {
			var s stream[float32]
			s.set(p, 0, f.pitch(side), 0, 0)
			if _, im := s.turn(0, n-1, n); im != unsafe.Pointer(&row[2*n-1]) {
				t.Errorf("form %d, side %d: the last imaginary part is not the row's last float", f, side)
			}
		}
	}
}
