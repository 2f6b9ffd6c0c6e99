package console

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks err as a mistake in the command line that no input could make right.
func Usage(err error) error { return usageError{err} }

// Usagef is Usage of a formatted error.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }

// IsUsage reports whether err came from Usage.
func IsUsage(err error) bool {
	_, ok := errors.AsType[usageError](err)
	return ok
}

// A fileError says which file an error is about.
type fileError struct {
	name string
	err  error
}

func (e fileError) Error() string {
	return e.name + ": " + Plainly(e.err).Error()
}

func (e fileError) Unwrap() error { return e.err }

// About names the file in err, unless err is nil or already names one.
func About(name string, err error) error {
	if _, named := errors.AsType[fileError](err); named || err == nil {
		return err
	}
	if pe, ok := errors.AsType[*os.PathError](err); ok {
		if pe.Path != os.Stdin.Name() {
			name = pe.Path
		}
		return fileError{name, pe.Err}
	}
	return fileError{name, err}
}

// libraries are the packages whose errors start with their name.
var libraries = strings.Fields("audio fft iir kernels meter npy spectral specplot survey wavio window")

// Plainly drops a library's name from the start of an error, and adds the flags that put a wrong size right.
func Plainly(err error) error {
	if _, named := errors.AsType[fileError](err); named || err == nil {
		return err
	}
	from, text, _ := strings.Cut(err.Error(), ": ")
	switch {
	case !slices.Contains(libraries, from):
		return err
	case errors.Is(err, spectral.ErrTooShort):
		text += " (--nfft)"
	case errors.Is(err, specplot.ErrSize):
		text += "; see --width, --height and --channel"
	}
	return errors.New(text)
}

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// Fatal marks err as one that would be the same for every file, so that it stops the run.
func Fatal(err error) error { return fatalError{err} }

// IsFatal reports whether err came from Fatal.
func IsFatal(err error) bool {
	_, ok := errors.AsType[fatalError](err)
	return ok
}
