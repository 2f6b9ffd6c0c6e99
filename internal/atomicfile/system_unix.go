//go:build unix

package atomicfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// duplicate returns a file that shares a descriptor's position and append mode, which opening its name again would not.
func duplicate(descriptor int, name string) (*os.File, error) {
	fd, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func heldByAnother(error) bool { return false }
