package audio

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spectro/spectro/spectral/internal/flacframe"
	"github.com/spectro/spectro/spectral/internal/mp3frame"
	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/sniff"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// Open opens the named recording, which may be a named pipe. The caller closes it.
func Open(name string, cfg Config) (*Reader, error) {
	return open(cfg, func(r *Reader) error {
		if ext := extension(name); ext == "sigmf-meta" || ext == "sigmf-data" {
			return r.openSigMF(name)
		}
		s, err := r.openFile(name)
		if err != nil {
			return err
		}
		return r.openSource(s, name)
	})
}

// NewReader opens the recording in a file or pipe, which needs no buffering. The
// caller closes the Reader, and then in.
//
// Where a format cannot be read in one pass, a pipe is first copied to a temporary
// file: for AIFF, CSV, MP4, NumPy's Fortran order, and WAV with tags after its audio.
func NewReader(in io.Reader, cfg Config) (*Reader, error) {
	if in == nil {
		return nil, errors.New("audio: nil reader")
	}
	return open(cfg, func(r *Reader) error { return r.openSource(source.New(in), "") })
}

func open(cfg Config, start func(*Reader) error) (*Reader, error) {
	if err := checkShape(cmp.Or(cfg.Rate, 1), cmp.Or(cfg.Channels, 1)); err != nil {
		return nil, fmt.Errorf("audio: the Config has %w", err)
	}
	if _, ok := rawFormats[cfg.Format]; !ok && cfg.Format != "" {
		return nil, fmt.Errorf("audio: the raw format is %q; want one of %s", cfg.Format, strings.Join(RawFormats(), ", "))
	}
	r := &Reader{cfg: cfg, info: Info{Frames: -1}}
	if err := start(r); err != nil {
		_ = r.Close() // nothing was written
		return nil, err
	}
	m := r.Metadata()
	r.info.Start, r.info.Zoned = m.Start()
	if r.info.Center = m.Center(); r.info.Center != 0 && r.info.Channels == 2 && r.wav != nil {
		r.info.IQ = true
	}
	return r, nil
}

func extension(name string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
}

func (r *Reader) openFile(name string) (*source.Source, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("audio: %w", err)
	}
	r.closers = append(r.closers, f.Close)
	return source.New(f), nil
}

// start makes stream, which reads s, the recording that r.info describes.
func (r *Reader) start(s *source.Source, stream pcm.Stream) error {
	if err := checkShape(r.info.Rate, r.info.Channels); err != nil {
		return invalid("it has %v", err)
	}
	r.info.Seekable = s.Seekable()
	r.cursor = pcm.Cursor{Package: "audio", Stream: stream, Channels: r.info.Channels, Seekable: s.Seekable(), Failure: &s.Err}
	return nil
}

// A foreignError is a decoder's refusal of a sound file, which FFmpeg may read.
type foreignError struct{ what string }

func (e foreignError) Error() string { return e.what }

// openSource chooses the decoder. The name is empty if there is none.
func (r *Reader) openSource(s *source.Source, name string) error {
	s.Mark()
	err := r.decode(s, name)
	if s.Err != nil {
		return fmt.Errorf("audio: %w", s.Err)
	}
	if foreign, ok := errors.AsType[foreignError](err); ok {
		return r.openFFmpeg(s, name, foreign.what)
	}
	s.Unmark()
	return err
}

func (r *Reader) decode(s *source.Source, name string) error {
	tagged := tagtext.SkipID3(s, r.metadata.Add)
	head := s.Peek(12)
	has := func(offset int, magic string) bool { return source.HasAt(head, offset, magic) }
	raw := cmp.Or(r.cfg.Format, rawExtensions[extension(name)])
	switch {
	case has(8, "WAVE") || has(0, "riff\x2e\x91") || has(0, "fLaC"):
		s.Rewind() // to the ID3 tag, which a WAV file should not have
		return r.ownRate(r.openWAV(s))
	case has(0, "FORM") && (has(8, "AIFF") || has(8, "AIFC")):
		return r.ownRate(r.openAIFF(s))
	case has(0, "\x93NUMPY"):
		return r.openNumPy(s)
	case has(0, "OggS\x00"):
		return r.ownRate(r.openOgg(s))
	case raw != "":
		s.Rewind()
		return r.openRaw(s, raw)
	case s.Has(257, "ustar") && extension(name) == "sigmf":
		return r.openSigMFArchive(s)
	}
	if _, ok := flacframe.ParseHeader(s.Peek(flacframe.LongestHeader)); ok {
		return r.ownRate(r.openWAV(s))
	}
	head = s.Peek(sniff.HeadSize)
	known, mishap := sniff.Audio(head), sniff.Mishap(head)
	switch {
	case mishap != "" && tagged && len(head) == 0:
		return invalid("it holds an ID3 tag and no audio")
	case mishap != "":
		return invalid("%s", mishap)
	case known == "" && !tagged && sniff.Text(head):
		return r.openCSV(s)
	}
	// A capture of a broadcast starts anywhere in a frame, and a tag may be followed by padding.
	reach := 2 << 10
	if tagged || extension(name) == "mp3" {
		reach = 128 << 10
	}
	if known == "" || known == "MP3" || known == "MP2" || known == "MP1" {
		if at := findMP3(s, reach, 4); at >= 0 {
			return r.ownRate(r.openMP3(s, at))
		}
	}
	if h, ok := mp3frame.ParseHeader(s.Peek(mp3frame.HeaderSize)); ok && len(s.Peek(4*h.Size)) < 4*h.Size {
		return r.ownRate(r.openMP3(s, 0))
	}
	return foreignError{known}
}

// ownRate passes on the result of opening a format whose header has the rate.
func (r *Reader) ownRate(err error) error {
	if err == nil && r.cfg.Rate != 0 && r.cfg.Rate != r.info.Rate {
		r.note("its header says %g Hz, so the given rate of %g Hz is not used", r.info.Rate, r.cfg.Rate)
	}
	return err
}

// temporary returns a new file that Close removes.
func (r *Reader) temporary() (*os.File, error) {
	f, err := os.CreateTemp("", "spectro-*")
	if err != nil {
		return nil, fmt.Errorf("audio: %w", err)
	}
	r.closers = append(r.closers, func() error {
		defer os.Remove(f.Name())
		return f.Close()
	})
	return f, nil
}

// spool returns a file with the rest of in. It has no name where the system allows
// that, so that not even a kill leaves it behind.
func (r *Reader) spool(in io.Reader) (*source.Source, error) {
	f, err := r.temporary()
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Name())
	size, err := io.Copy(f, in)
	if err != nil {
		return nil, fmt.Errorf("audio: %w", err)
	}
	return source.New(io.NewSectionReader(f, 0, size)), nil
}

// seekable returns s, or a copy of its rest if it is a pipe.
func (r *Reader) seekable(s *source.Source) (*source.Source, error) {
	if s.Seekable() {
		return s, nil
	}
	s.Unmark()
	return r.spool(s)
}
