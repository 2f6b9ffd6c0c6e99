//go:build !unix

package atomicfile

import (
	"errors"
	"os"
	"syscall"
)

func duplicate(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }

// heldByAnother reports whether a rename failed as it does on Windows while a
// virus scanner or an indexer has either file open.
func heldByAnother(err error) bool {
	const accessDenied, sharingViolation, lockViolation = 5, 32, 33
	code, _ := errors.AsType[syscall.Errno](err)
	return code == accessDenied || code == sharingViolation || code == lockViolation
}
