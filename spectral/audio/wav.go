package audio

import (
	"errors"
	"io"
	"math"
	"strings"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/wavio"
)

// openWAV opens WAV or FLAC, and applies the recorder's conventions.
func (r *Reader) openWAV(s *source.Source) error {
	wav, err := wavio.NewReader(s)
	// Tags after the audio may change its rate.
	if err == nil && wav.Info().TagsFollow && s.Rewind() {
		if s, err = r.seekable(s); err != nil {
			return err
		}
		wav, err = wavio.NewReader(s)
	}
	if err != nil {
		return fromWAV(err)
	}
	info, m := wav.Info(), wav.Metadata()
	r.wav, r.metadata = wav, *m
	r.info = Info{
		Container: info.Container, Encoding: info.Encoding.String(), Bits: info.Bits, Lossless: info.Encoding,
		Rate: m.ExactRate(info.Rate), Channels: info.Channels, Frames: info.Frames, Exact: s.Seekable() && info.Encoding != wavio.FLAC,
	}
	switch info.Encoding {
	case wavio.IMAADPCM, wavio.MSADPCM:
		r.info.Lossless = wavio.PCM16
	case wavio.FLAC:
		r.info.Lossless = wavio.PCM8 + wavio.Encoding((info.Bits-1)/8)
	}
	var stream pcm.Stream = &wavStream{wav: wav, owner: r}
	if factor := m.TimeExpansion(); factor > 1 && !r.cfg.AsStored {
		r.info.Rate *= factor
		if whole := math.Round(r.info.Rate); math.Abs(r.info.Rate-whole) < 1e-6 {
			r.info.Rate = whole
		}
		r.note("it is time-expanded (GUANO's TE: %s), and is read at its true rate of %.10g Hz", m.Get("guano.TE"), r.info.Rate)
	}
	if m.Triggered() && info.Channels == 1 && info.Bits == 16 && !r.cfg.AsStored {
		if stream, err = r.expandTriggered(s.Seekable()); err != nil {
			return err
		}
	}
	return r.start(s, stream)
}

// fromWAV restates an error of package wavio as one of this package.
func fromWAV(err error) error {
	if text, ok := strings.CutPrefix(err.Error(), wavio.ErrUnsupported.Error()+": "); ok {
		text, _, _ = strings.Cut(strings.TrimPrefix(text, "this WAV file holds "), "; convert it")
		return foreignError{"a WAV file that holds " + text}
	}
	if text, ok := strings.CutPrefix(err.Error(), wavio.ErrInvalid.Error()+": "); ok {
		return invalid("%s", text)
	}
	return err
}

type wavStream struct {
	wav   *wavio.Reader
	owner *Reader
	err   error // of the last seek
}

func (w *wavStream) Decode(dst pcm.Block) (n int, err error) {
	switch {
	case w.err != nil:
		return 0, w.err
	case dst.Exact != nil:
		n, err = w.wav.ReadExact(dst.Exact)
	default:
		n, err = w.wav.Read(dst.Narrow)
	}
	if r := w.owner; errors.Is(err, io.EOF) && !r.cfg.AsStored && r.wav != nil && r.metadata.TimeExpansion() != w.wav.Metadata().TimeExpansion() {
		r.warn(wavio.Inconsistent, "a tag after the audio says that it is time-expanded (TE: %s), too late for a pipe; "+
			"times and frequencies are as stored. Read it from a file", w.wav.Metadata().Get("guano.TE"))
	}
	return n, err
}

func (w *wavStream) SeekNear(frame int64) int64 {
	w.err = w.wav.SeekFrame(frame)
	return min(frame, w.wav.Position())
}
