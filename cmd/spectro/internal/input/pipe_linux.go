package input

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// widenPipe raises a pipe's buffer from 64 KiB to the most that Linux gives any
// user by default. With the small one, both ends spend their time waking each other.
func widenPipe(source io.Reader) {
	f, ok := source.(*os.File)
	if !ok {
		return
	}
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, 1<<20) // fails, harmlessly, on what is no pipe
		})
	}
}
