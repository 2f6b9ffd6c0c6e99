//go:build unix

package vectest

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Fenced returns a copy of x, of which one side touches a page that can be
// neither read nor written. It lasts until the test ends.
func Fenced[T float32 | float64 | complex128 | byte](t testing.TB, side Side, x []T) []T {
	t.Helper()
	if len(x) == 0 {
		return nil
	}
	page, size := os.Getpagesize(), len(x)*int(unsafe.Sizeof(x[0]))
	inside := (size + page - 1) / page * page
	pages, err := unix.Mmap(-1, 0, inside+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(pages); err != nil {
			t.Error(err)
		}
	})
	if err := unix.Mprotect(pages[page:page+inside], unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	first := page
	if side == End {
		first += inside - size
	}
	fenced := unsafe.Slice((*T)(unsafe.Pointer(&pages[first])), len(x))
	copy(fenced, x)
	return fenced
}
