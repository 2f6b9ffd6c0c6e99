package audio

import (
	"cmp"
	"fmt"
	"io"
	"math"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/wavio"
)

// centredBytes is the format of an RTL-SDR, whose zero lies between two codes.
var centredBytes = pcm.Format{Kind: pcm.Unsigned, Width: 1, Zero: 127.5, Scale: 1 / 127.5}

var rawFormats = map[string]pcm.Format{
	"cu8": centredBytes, "cs8": pcm.New(pcm.Signed, 1, false), "cs16": pcm.New(pcm.Signed, 2, false), "cf32": pcm.New(pcm.Float, 4, false),
	"u8": pcm.New(pcm.Unsigned, 1, false), "s16": pcm.New(pcm.Signed, 2, false), "s24": pcm.New(pcm.Signed, 3, false),
	"s32": pcm.New(pcm.Signed, 4, false), "f32": pcm.New(pcm.Float, 4, false), "f64": pcm.New(pcm.Float, 8, false),
}

// RawFormats returns the names that [Config.Format] takes. A letter for unsigned, signed or
// float is followed by the bits, and a c in front means I/Q. Integers are divided by
// 2^(bits−1), but cu8 is (x − 127.5)/127.5.
func RawFormats() []string {
	return []string{"cu8", "cs8", "cs16", "cf32", "u8", "s16", "s24", "s32", "f32", "f64"}
}

var rawExtensions = map[string]string{
	"cu8": "cu8", "cs8": "cs8", "sc8": "cs8", "cs16": "cs16", "sc16": "cs16", "cf32": "cf32", "fc32": "cf32", "cfile": "cf32",
}

func (r *Reader) openRaw(s *source.Source, name string) error {
	if r.cfg.Rate == 0 {
		return failure(ErrNoRate, "raw %s samples do not state one", name)
	}
	r.info = Info{Container: "raw", Rate: r.cfg.Rate, Channels: cmp.Or(r.cfg.Channels, 1), IQ: name[0] == 'c'}
	if r.info.IQ && r.info.Channels > 2 {
		return fmt.Errorf("audio: %s is one I/Q signal, not %d channels", name, r.info.Channels)
	} else if r.info.IQ {
		r.info.Channels = 2
	}
	return r.startSamples(s, rawFormats[name], -1)
}

// A sampleStream reads interleaved samples that each have their own bytes.
type sampleStream struct {
	owner     *Reader
	src       *source.Source
	start     int64
	frameSize int64
	declared  int64 // frames by a header's word, or -1
}

// startSamples starts the given number of frames at s, or for -1 all that follow. r.info has the rate and channels.
func (r *Reader) startSamples(s *source.Source, f pcm.Format, frames int64) error {
	r.setFormat(f)
	stream := &sampleStream{owner: r, src: s, start: s.Pos, frameSize: int64(f.Width * r.info.Channels), declared: frames}
	if err := r.start(s, stream); err != nil {
		return err
	}
	if r.info.Frames = frames; s.Seekable() {
		stream.checkEnd(s.Size - s.Pos)
		r.info.Frames, r.info.Exact = min((s.Size-s.Pos)/stream.frameSize, stream.limit()), true
	}
	return nil
}

func (r *Reader) setFormat(f pcm.Format) {
	r.samples.Format = f
	info := &r.info
	info.Bits, info.Encoding, info.Lossless = 8*f.Width, fmt.Sprint("pcm", 8*f.Width), wavio.Float64
	switch {
	case f.Kind == pcm.ALaw:
		info.Encoding, info.Lossless = wavio.ALaw.String(), wavio.ALaw
	case f.Kind == pcm.MuLaw:
		info.Encoding, info.Lossless = wavio.MuLaw.String(), wavio.MuLaw
	case f.Kind == pcm.Float:
		if info.Encoding = fmt.Sprint("float", 8*f.Width); f.Width <= 4 {
			info.Lossless = wavio.Float32
		}
	case f == pcm.New(f.Kind, f.Width, f.BigEndian) && f.Width <= 4:
		info.Lossless = wavio.PCM8 + wavio.Encoding(f.Width-1)
	case f.Width <= 2:
		info.Lossless = wavio.Float32
	}
}

func (p *sampleStream) limit() int64 {
	if p.declared < 0 {
		return math.MaxInt64
	}
	return p.declared
}

// checkEnd warns if the input, which has size bytes of samples, ends too soon.
func (p *sampleStream) checkEnd(size int64) {
	r, frames := p.owner, size/p.frameSize
	switch {
	case p.src.Shrunk:
		r.warn(wavio.Truncated, "the file became shorter while it was read, and ends after %s", r.length(frames))
	case frames < p.declared:
		r.warn(wavio.Truncated, "the recording is cut short: it has %s of the %s that the header declares", r.length(frames), r.length(p.declared))
	case p.declared < 0 && size%p.frameSize != 0:
		r.warn(wavio.Truncated, "the recording is cut short inside a frame, after %s", r.length(frames))
	}
}

func (p *sampleStream) Decode(dst pcm.Block) (int, error) {
	done := (p.src.Pos - p.start) / p.frameSize
	n := min(int64(min(dst.Len(), pcm.PieceFrames(dst.Channels()))), p.limit()-done)
	got := p.owner.samples.Decode(dst, p.src.Take(int(n*p.frameSize)))
	if n == 0 || int64(got) < n {
		p.checkEnd(p.src.Pos - p.start)
		return got, io.EOF
	}
	return got, nil
}

func (p *sampleStream) SeekNear(frame int64) int64 {
	frame = min(frame, p.owner.info.Frames)
	p.src.MoveTo(p.start + frame*p.frameSize)
	return frame
}
