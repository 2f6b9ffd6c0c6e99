package atomicfile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createUnnamed makes a file in dir that vanishes unless it is linked. Some file
// systems, such as NFS, cannot, and linking needs /proc.
func createUnnamed(dir string) (*os.File, bool) {
	f, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o666)
	if err != nil {
		return nil, false
	}
	if _, err := os.Stat(procPath(f)); err != nil {
		_ = f.Close()
		return nil, false
	}
	return f, true
}

func link(f *os.File, name string) error {
	return os.NewSyscallError("link", unix.Linkat(unix.AT_FDCWD, procPath(f), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW))
}

func procPath(f *os.File) string { return fmt.Sprint("/proc/self/fd/", int(f.Fd())) }
