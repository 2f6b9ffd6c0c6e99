// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A File is written beside its destination, and takes the destination's name on
// Commit. Until then it has no name where the system allows that, so that not even
// a kill leaves anything behind, and a hidden name elsewhere.
type File struct {
	*os.File
	name   string // as the caller gave it
	target string // name with links followed; empty when written in place
	hidden string // the name that it is renamed from

	unnamed bool // it takes the hidden name only in Commit
}

// Create starts the file that Commit will put at name. A link is followed, and
// a file that is replaced passes on its permissions. A device or a named pipe
// cannot be replaced, so it is written in place.
func Create(name string) (*File, error) {
	f := &File{name: name, target: name}
	old, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	default:
		// Opening also refuses a folder, and a file that is write-protected.
		if f.File, err = os.OpenFile(name, os.O_WRONLY, 0); err != nil {
			return nil, err
		}
		if !old.Mode().IsRegular() {
			f.target = ""
			return f, nil
		}
		_ = f.Close() // nothing was written
		if f.target, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
	}
	dir, _ := filepath.Split(f.target)
	f.hidden = dir + ".spectro-" + rand.Text()[:12] + ".part"
	if f.File, f.unnamed = createUnnamed(dir + "."); !f.unnamed {
		if f.File, err = os.OpenFile(f.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, f.named(err)
		}
	}
	if old != nil {
		_ = f.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	return f, nil
}

// InPlace reports whether the destination is a device or a pipe, which sees
// each write at once and may not be able to seek.
func (f *File) InPlace() bool { return f.target == "" }

// Write appends p. An error names the destination, not the hidden file.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, f.named(err)
}

// WriteAt is like Write, at an offset.
func (f *File) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	return n, f.named(err)
}

// Commit closes the file and gives it its name.
func (f *File) Commit() (err error) {
	if f.unnamed {
		err = link(f.File, f.hidden)
	}
	if err == nil {
		err = f.Close()
	}
	if err == nil && !f.InPlace() {
		err = os.Rename(f.hidden, f.target)
	}
	if err != nil {
		f.Discard()
	}
	return f.named(err)
}

// Discard removes the file unless it was committed. It may be called more than
// once, and while another goroutine writes.
func (f *File) Discard() {
	_ = f.Close()
	if !f.InPlace() {
		_ = os.Remove(f.hidden)
	}
}

func (f *File) named(err error) error {
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		return &fs.PathError{Op: pe.Op, Path: f.name, Err: pe.Err}
	}
	if le, ok := errors.AsType[*os.LinkError](err); ok {
		return &fs.PathError{Op: le.Op, Path: f.name, Err: le.Err}
	}
	return err
}
