package main

import (
	"bufio"
	"io"
	"os"

	"github.com/spectro/spectro/internal/atomicfile"
)

// An output is a result being written. It is a buffered io.Writer; for numbers
// and audio, use its npy, csv and audio methods instead.
type output struct {
	target
	*bufio.Writer

	app    *app
	stream io.Writer        // what the buffer drains into
	file   *atomicfile.File // nil for standard output
	spool  *spool           // holds all of the result, when a stream cannot be gone back over
	finish func() error     // completes the format
}

// write creates t and has fill write it. A file appears under its name only if all goes well.
func (a *app) write(t target, fill func(*output) error) error {
	o, err := a.create(t)
	if err != nil {
		return about(t.path, err)
	}
	if err = fill(o); err == nil {
		err = about(t.path, o.complete())
	}
	a.mu.Lock()
	if err == nil && o.file != nil {
		err = about(t.path, o.file.Commit())
	}
	o.discard()
	delete(a.unfinished, o)
	a.mu.Unlock()
	if err == nil {
		a.verbosef("wrote %s", t.path)
	}
	return err
}

func (a *app) create(t target) (*output, error) {
	o := &output{target: t, app: a, stream: a.stdout}
	if isStdout(t.path) {
		if t.format != "csv" && t.format != "svg" && isTerminal(a.stdout) {
			return nil, usagef("standard output is a terminal, which cannot show %s; redirect it, or name a file", t.format)
		}
	} else if err := o.createFile(); err != nil {
		return nil, err
	}
	o.Writer = bufio.NewWriterSize(o.stream, 64<<10)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unfinished[o] = struct{}{}
	return o, nil
}

func (o *output) createFile() (err error) {
	// The lock keeps a signal from falling between making the hidden file and
	// listing it. A named pipe has no hidden file, and opening one may wait for ever.
	if stat := statPath(o.path, nil); stat == nil || stat.Mode().IsRegular() {
		o.app.mu.Lock()
		defer o.app.mu.Unlock()
		defer func() {
			if err == nil {
				o.app.unfinished[o] = struct{}{}
			}
		}()
	}
	o.file, err = atomicfile.Create(o.path)
	o.stream = o.file
	return err
}

// canSeek reports whether what was written to o.file can be gone back over.
func (o *output) canSeek() bool { return o.file != nil && (!o.file.InPlace() || o.path == os.DevNull) }

// rewritable returns a file that takes the output from now on and can be gone back over.
func (o *output) rewritable() (io.WriterAt, error) {
	if o.canSeek() {
		return o.file, nil
	}
	o.app.mu.Lock()
	defer o.app.mu.Unlock()
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	o.spool = spool
	o.Reset(spool)
	return spool, nil
}

func (o *output) complete() error {
	if o.finish != nil {
		if err := o.finish(); err != nil {
			return err
		}
	}
	if err := o.Flush(); err != nil || o.spool == nil {
		return err
	}
	if _, err := o.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(struct{ io.Writer }{o.stream}, o.spool)
	return err
}

// discard removes all but a committed file. The caller holds the app's lock.
func (o *output) discard() {
	if o.file != nil {
		o.file.Discard()
	}
	if o.spool != nil {
		o.spool.discard()
	}
}
