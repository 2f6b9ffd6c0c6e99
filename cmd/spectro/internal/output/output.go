// Package output names results, keeps them from replacing what they should not, and writes them in their formats.
package output

import (
	"bufio"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/internal/atomicfile"
	"github.com/spectro/spectro/spectral/specplot"
)

// A Set is the outputs of one run. It is safe for concurrent use.
type Set struct {
	console    *console.Console
	gate       sync.RWMutex // read-locked while a file is made, named or removed, so that Abandon falls between those
	unfinished sync.Map     // of *Output
}

// NewSet returns a set whose standard output and messages are those of con.
func NewSet(con *console.Console) *Set { return &Set{console: con} }

// Abandon removes the outputs being written, before a signal ends the process.
// None is started or completed afterwards.
func (s *Set) Abandon() {
	s.gate.Lock() // for good
	for o := range s.unfinished.Range {
		o.(*Output).discard()
	}
}

// An Output is a result being written. It is a buffered io.Writer; for pictures,
// numbers and audio, use its Draw, Table, Frames and Audio methods instead.
type Output struct {
	Target
	*bufio.Writer

	set    *Set
	stream io.Writer        // what the buffer drains into
	file   *atomicfile.File // nil for standard output
	spool  *Spool           // holds all of the result, when a stream cannot be gone back over
	finish func() error     // completes the format
}

// buffers go from one output to the next, since with short clips their garbage keeps the collector busy.
var buffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

// Write creates t and has fill write it. A file appears under its name only if all goes well.
func (s *Set) Write(t Target, fill func(*Output) error) error {
	o, err := s.create(t)
	if err != nil {
		return console.About(t.Path, err)
	}
	if err = fill(o); err == nil {
		err = console.About(t.Path, o.complete())
	}
	if err == nil && o.file != nil {
		err = console.About(t.Path, o.file.Prepare())
	}
	s.gate.RLock()
	if err == nil && o.file != nil {
		err = console.About(t.Path, o.file.Commit())
	}
	o.discard()
	s.unfinished.Delete(o)
	s.gate.RUnlock()
	if err == nil {
		buffers.Put(o.Writer)
		s.console.Verbosef("wrote %s", t.Path)
	}
	return err
}

func (s *Set) create(t Target) (*Output, error) {
	o := &Output{Target: t, set: s, stream: s.console.Stdout}
	if isStdout(t.Path) {
		if !slices.Contains(textFormats, t.Format) && console.IsTerminal(s.console.Stdout) {
			return nil, console.Usagef("standard output is a terminal, which cannot show %s; redirect it, or name a file", t.Format)
		}
	} else if t.refusal() != nil && t.Foreign() {
		return nil, t.refusal()
	} else if err := o.createFile(); err != nil {
		return nil, err
	}
	o.Writer, _ = buffers.Get().(*bufio.Writer)
	o.Reset(o.stream)
	s.unfinished.Store(o, true)
	return o, nil
}

func (o *Output) createFile() (err error) {
	// The lock keeps a signal from falling between making the hidden file and
	// listing it. A named pipe has no hidden file, and opening one may wait for ever.
	if stat := input.Stat(o.Path); stat == nil || stat.Mode().IsRegular() {
		o.set.gate.RLock()
		defer o.set.gate.RUnlock()
		defer func() {
			if err == nil {
				o.set.unfinished.Store(o, true)
			}
		}()
	}
	o.file, err = atomicfile.Create(o.Path)
	o.stream = o.file
	return err
}

// canSeek reports whether what was written to o.file can be gone back over.
func (o *Output) canSeek() bool { return o.file != nil && (!o.file.InPlace() || o.Path == os.DevNull) }

// redirected returns the regular file behind standard output or a descriptor, if
// its header can be completed last, which append mode prevents.
func (o *Output) redirected() *os.File {
	f, _ := o.stream.(*os.File)
	if o.file != nil {
		f = o.file.File
	}
	if f == nil || !isRegular(console.Stat(f)) {
		return nil
	}
	if _, err := f.WriteAt(nil, 0); err != nil {
		return nil
	}
	return f
}

// rewritable returns a file that takes the output from now on and can be gone back over.
func (o *Output) rewritable() (io.WriteSeeker, error) {
	if o.canSeek() {
		return o.file, nil
	}
	o.set.gate.RLock()
	defer o.set.gate.RUnlock()
	spool, err := NewSpool()
	if err != nil {
		return nil, err
	}
	o.spool = spool
	return spool, nil
}

func (o *Output) complete() error {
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

// discard removes all but a committed file. The caller holds the set's gate.
func (o *Output) discard() {
	if o.file != nil {
		o.file.Discard()
	}
	if o.spool != nil {
		o.spool.Discard()
	}
}

// A Picture is a spectrogram or a chart.
type Picture interface {
	Encode(io.Writer, specplot.Format) error
}

// Draw writes a picture in the output's format.
func (o *Output) Draw(p Picture) error { return p.Encode(o, pictureFormats[o.Format]) }
