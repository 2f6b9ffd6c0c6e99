package input

import (
	"errors"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAPipeIsWidened(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	widenPipe(r)
	size, err := unix.FcntlInt(w.Fd(), unix.F_GETPIPE_SZ, 0)
	if err := errors.Join(err, r.Close(), w.Close()); err != nil {
		t.Fatal(err)
	}
	if size != 1<<20 {
		t.Errorf("the pipe holds %d bytes, want 1 MiB", size)
	}
}
