// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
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
	synced  bool
}

// Create starts the file that Commit will put at name. A link is followed, even
// to a file that does not exist yet, and a file that is replaced passes on its
// permissions. A device, a named pipe or a descriptor such as /dev/fd/3 cannot be
// replaced, so it is written in place.
func Create(name string) (*File, error) {
	target, descriptor := follow(name)
	f := &File{name: name}
	var err error
	if descriptor >= 0 {
		if f.File, err = duplicate(descriptor, name); err != nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
		return f, nil
	}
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
			return f, nil
		}
		_ = f.Close() // nothing was written
	}
	dir, _ := filepath.Split(target)
	f.target, f.hidden = target, dir+".spectro-"+rand.Text()[:12]+".part"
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

// IsDescriptor reports whether name stands for a file that the process has open, as /dev/fd/3 and /dev/stderr do.
func IsDescriptor(name string) bool {
	_, descriptor := follow(name)
	return descriptor >= 0
}

// follow returns where the links at name end, and the descriptor that they stand for, or −1.
func follow(name string) (target string, descriptor int) {
	const mostLinks = 255 // a loop is for the caller's os.Stat to report
	for range mostLinks {
		dir, base := filepath.Split(name)
		if n, err := strconv.Atoi(base); err == nil && n >= 0 && holdsDescriptors(dir+".") {
			return name, n
		}
		next, err := os.Readlink(name)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = dir + next // not cleaned, which would change the meaning of ".." after a link
		}
		name = next
	}
	return name, -1
}

func holdsDescriptors(dir string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	return dir == "/dev/fd" || dir == fmt.Sprintf("/proc/%d/fd", os.Getpid())
}

// InPlace reports whether the destination is a device, a pipe or a descriptor, which sees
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

// Prepare does the slow part of Commit: if the file is to replace another, it waits
// until its contents are on the disk, so that a loss of power leaves one of the two.
// Nothing may be written afterwards.
func (f *File) Prepare() error {
	if _, err := os.Lstat(f.target); f.synced || errors.Is(err, fs.ErrNotExist) || f.InPlace() {
		return nil
	}
	f.synced = true
	if err := f.Sync(); err != nil && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return f.named(err)
	}
	return nil
}

// Commit closes the file and gives it its name.
func (f *File) Commit() error {
	err := f.Prepare()
	if err == nil && f.unnamed {
		err = link(f.File, f.hidden)
	}
	if err == nil {
		err = f.Close()
	}
	if err == nil && !f.InPlace() {
		err = persist(func() error { return os.Rename(f.hidden, f.target) }, heldByAnother)
	}
	if err != nil {
		f.Discard()
	}
	return f.named(err)
}

// persist repeats op for about two seconds while its error is one that passes.
func persist(op func() error, passes func(error) bool) error {
	for wait := time.Millisecond; ; wait *= 2 {
		if err := op(); err == nil || !passes(err) || wait > 1024*time.Millisecond {
			return err
		}
		time.Sleep(wait)
	}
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
