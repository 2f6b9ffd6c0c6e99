package vec

import "unsafe"

// Overlap reports whether a and b share memory.
func Overlap[A, B float32 | float64 | complex64 | complex128](a []A, b []B) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	x, y := uintptr(unsafe.Pointer(&a[0])), uintptr(unsafe.Pointer(&b[0]))
	return x < y+uintptr(len(b))*unsafe.Sizeof(b[0]) && y < x+uintptr(len(a))*unsafe.Sizeof(a[0])
}
