package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/specplot"
)

// A usageError is a mistake in the command line that no input could make right.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A fileError says which file an error is about.
type fileError struct {
	name string
	err  error
}

func (e fileError) Error() string {
	return e.name + ": " + plainly(e.err).Error()
}

func (e fileError) Unwrap() error { return e.err }

// about names the file in err, unless err is nil or already names one.
func about(name string, err error) error {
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

// plainly drops a library's name from the start of an error, and adds the flags that put a wrong size right.
func plainly(err error) error {
	if _, named := errors.AsType[fileError](err); named || err == nil {
		return err
	}
	from, text, _ := strings.Cut(err.Error(), ": ")
	switch {
	case !slices.Contains([]string{"fft", "kernels", "spectral", "specplot", "wavio", "window"}, from):
		return err
	case errors.Is(err, spectral.ErrTooShort):
		text += " (--nfft)"
	case errors.Is(err, specplot.ErrSize):
		text += "; see --width, --height and --channel"
	}
	return errors.New(text)
}

// A fatalError would be the same for every file, so it stops the run.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }
