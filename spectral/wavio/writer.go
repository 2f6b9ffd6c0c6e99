package wavio

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/spectral/internal/pcm"
)

// WriterConfig describes the file that a [Writer] makes.
type WriterConfig struct {
	Rate     int // frames a second; required, unless ExactRate is set
	Channels int // required

	// Encoding is Float32, the default, or any other but ADPCM. FLAC makes a FLAC
	// file, of up to 8 channels and 1,048,575 Hz, and the rest a WAV file.
	Encoding Encoding
	// Bits is FLAC's depth, rounded up to 8, 12, 16, 20 or 24, which is the default and the most.
	Bits int
	// NoDither rounds to the nearest integer. By default, triangular noise of ±1
	// step is added first to integers of up to 24 bits, so that the error does not
	// follow the signal. The noise is the same in every run, and starts with the
	// first sample that needs rounding: integers that were only read are written
	// back exactly.
	NoDither bool

	// Frames, if not 0, is the length that will be written. It gives a WAV file its true
	// sizes even in a pipe, and Close fails if the length turns out another.
	Frames int64

	// ExactRate takes the place of Rate, and may have a fraction. No header holds
	// one, so the header gets the nearest whole rate and a tag the exact one.
	ExactRate float64
	// Metadata is written before the audio. It may be nil.
	Metadata *Metadata
	// Mark signs the file as a result of spectro, in a way that no tool copies to
	// another: an empty chunk in WAV, and the vendor's name in FLAC. See [Info.Marked].
	Mark bool
}

// A Writer encodes a WAV or FLAC file piece by piece. It is not safe for concurrent use.
type Writer struct {
	cfg     WriterConfig
	out     io.Writer
	seeker  io.Seeker // nil for a pipe
	start   int64     // where the header is
	planned int64     // frames, when known from the start; otherwise -1
	frames  int64
	ints    *quantizer
	flac    *flacEncoder // nil for WAV
	err     error

	interleaved []float32
	raw         []byte
}

var (
	errClosed     = errors.New("wavio: the writer is closed")
	errZeroWriter = errors.New("wavio: the Writer did not come from NewWriter")
)

// NewWriter starts a file in w, whose closing is left to the caller.
//
// If w can seek, Close puts the length in the header, and a WAV file that has passed
// 4 GiB becomes RF64; such a w must not be in append mode. Otherwise, and
// without Frames, the header says "read to the end", as FFmpeg's does in a pipe.
func NewWriter(w io.Writer, cfg WriterConfig) (*Writer, error) {
	if cfg.Frames < 0 || cfg.Frames > 1<<48 {
		return nil, fmt.Errorf("wavio: cannot write %d frames; want up to 2^48, or 0 if the length is unknown", cfg.Frames)
	}
	return newWriter(w, cfg, cmp.Or(cfg.Frames, -1))
}

func newWriter(out io.Writer, cfg WriterConfig, planned int64) (*Writer, error) {
	if out == nil {
		return nil, errors.New("wavio: nil writer")
	}
	if err := cfg.check(); err != nil {
		return nil, err
	}
	cfg.Metadata = cfg.Metadata.Clone()
	w := &Writer{cfg: cfg, out: out, planned: planned, ints: newQuantizer(cfg)}
	if s, ok := out.(io.Seeker); ok && (planned < 0 || cfg.Encoding == FLAC) {
		if start, err := s.Seek(0, io.SeekCurrent); err == nil {
			w.seeker, w.start = s, start
		}
	}
	if cfg.Encoding == FLAC {
		w.flac, w.err = newFLACEncoder(cfg)
	}
	if w.err == nil {
		w.put(w.header(planned))
	}
	if w.err != nil {
		return nil, w.err
	}
	return w, nil
}

// check also fills in the two rates from each other.
func (cfg *WriterConfig) check() error {
	if cfg.ExactRate != 0 {
		if !(cfg.ExactRate > 0 && cfg.ExactRate <= MaxRate) {
			return fmt.Errorf("wavio: cannot write sample rate %g Hz; want over 0 and up to %d", cfg.ExactRate, MaxRate)
		}
		cfg.Rate = int(max(1, math.Round(cfg.ExactRate)))
	}
	if err := checkShape(cfg.Rate, cfg.Channels); err != nil {
		return fmt.Errorf("wavio: cannot write %w", err)
	}
	cfg.ExactRate = cmp.Or(cfg.ExactRate, float64(cfg.Rate))
	switch {
	case cfg.Encoding == FLAC:
		return cfg.checkFLAC()
	case cfg.Encoding < Float32 || cfg.Encoding > MuLaw:
		return fmt.Errorf("wavio: cannot write %v; want floats, integers, a-law, mu-law or flac", cfg.Encoding)
	}
	return nil
}

func (cfg WriterConfig) frameSize() int { return cfg.Channels * cfg.Encoding.width() }

// bits returns the width of a stored sample.
func (cfg WriterConfig) bits() int {
	if cfg.Encoding == FLAC {
		return max(8, (cmp.Or(cfg.Bits, 24)+3)&^3)
	}
	return 8 * cfg.Encoding.width()
}

// header returns all that precedes the given number of frames, or an unknown number if negative.
// Where the writer can seek, its size does not depend on the number.
func (w *Writer) header(frames int64) []byte {
	if w.flac != nil {
		return w.flac.header(frames)
	}
	return w.wavHeader(frames)
}

// Write appends the frames in src, which holds one slice a channel, all of one
// length. Floats keep every value as it is; integers clip at full scale.
func (w *Writer) Write(src [][]float32) error {
	return write(w, src, func(from, to int) { encodeFloat32(w.raw, w.interleave(src, from, to)) })
}

// WriteExact is like Write, for the samples of [Reader.ReadExact].
func (w *Writer) WriteExact(src [][]float64) error {
	return write(w, src, func(from, to int) {
		eachSample(src, from, to, func(i int, x float64) { binary.LittleEndian.PutUint32(w.raw[4*i:], math.Float32bits(float32(x))) })
	})
}

// write encodes src in pieces. For Float32, floats puts one of them in w.raw.
func write[T float32 | float64](w *Writer, src [][]T, floats func(from, to int)) error {
	if w.out == nil {
		return errZeroWriter
	}
	frames, err := pcm.Frames(src, w.cfg.Channels)
	if err != nil {
		return fmt.Errorf("wavio: %w", err)
	}
	e, frameSize := w.cfg.Encoding, w.cfg.frameSize()
	for at := 0; at < frames && w.err == nil; {
		n := min(frames-at, pcm.PieceFrames(len(src)))
		w.raw = slices.Grow(w.raw[:0], n*frameSize+3)[:n*frameSize]
		switch e {
		case Float32:
			floats(at, at+n)
		case Float64:
			eachSample(src, at, at+n, func(i int, x float64) { binary.LittleEndian.PutUint64(w.raw[8*i:], math.Float64bits(x)) })
		case ALaw, MuLaw:
			eachSample(src, at, at+n, func(i int, x float64) { w.raw[i] = pcm.Compand(e.kind(), w.ints.clip(x)) })
		case FLAC:
			w.raw, w.err = w.flac.encode(w.raw, quantize(w.ints, src, at, at+n), false)
		default:
			encodeInts(w.raw, quantize(w.ints, src, at, at+n), e.width())
		}
		w.put(w.raw)
		w.frames += int64(n)
		at += n
	}
	return w.err
}

// eachSample calls f with each sample of frames from..to, and its place among them when interleaved.
func eachSample[T float32 | float64](src [][]T, from, to int, f func(i int, x float64)) {
	for c, channel := range src {
		for i, x := range channel[from:to] {
			f(i*len(src)+c, float64(x))
		}
	}
}

// interleave returns frames from..to, valid until the next call.
func (w *Writer) interleave(src [][]float32, from, to int) []float32 {
	if len(src) == 1 {
		return src[0][from:to]
	}
	n := (to - from) * len(src)
	w.interleaved = slices.Grow(w.interleaved[:0], n)[:n]
	interleave(w.interleaved, src, from)
	return w.interleaved
}

// interleave fills dst with the frames of src that start at from.
func interleave(dst []float32, src [][]float32, from int) {
	to := from + len(dst)/len(src)
	if len(src) == 2 {
		vec.Interleave(dst, src[0][from:to], src[1][from:to])
		return
	}
	for c, x := range src {
		for i, v := range x[from:to] {
			dst[i*len(src)+c] = v
		}
	}
}

func encodeFloat32(dst []byte, src []float32) {
	pair := func(a, b float32) uint64 { return uint64(math.Float32bits(a)) | uint64(math.Float32bits(b))<<32 }
	for ; len(src) >= 4 && len(dst) >= 16; src, dst = src[4:], dst[16:] {
		binary.LittleEndian.PutUint64(dst, pair(src[0], src[1]))
		binary.LittleEndian.PutUint64(dst[8:], pair(src[2], src[3]))
	}
	for i, x := range src {
		binary.LittleEndian.PutUint32(dst[4*i:], math.Float32bits(x))
	}
}

// encodeInts stores integers of the given width, and may overwrite the three bytes after them.
func encodeInts(dst []byte, src []int, width int) {
	for i, v := range src {
		binary.LittleEndian.PutUint32(dst[i*width:i*width+4], uint32(v))
	}
}

// Clipped returns how many samples so far did not fit an integer encoding: those
// beyond ±1, which were written as full scale, and NaNs, which were written as 0.
func (w *Writer) Clipped() int64 {
	if w.ints == nil {
		return 0
	}
	return w.ints.clipped
}

// Close completes the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	if w.out == nil {
		return errZeroWriter
	}
	if w.err == nil && w.planned >= 0 && w.frames != w.planned {
		w.err = fmt.Errorf("wavio: %d frames were written, but the header says %d", w.frames, w.planned)
	}
	size := w.frames * int64(w.cfg.frameSize())
	if w.flac != nil && w.err == nil {
		w.raw, w.err = w.flac.encode(w.raw[:0], nil, true)
		w.put(w.raw)
		size = w.flac.size
	} else if sized := w.seeker != nil || w.planned >= 0; sized && size%2 == 1 {
		// Without a size in the header, a pad byte would be taken for a sample.
		w.put([]byte{0})
		size++
	}
	if w.seeker != nil {
		header := w.header(w.frames)
		w.seek(w.start)
		w.put(header)
		w.seek(w.start + int64(len(header)) + size)
	}
	err := w.err
	if err == nil {
		w.err = errClosed
	}
	return err
}

func (w *Writer) put(b []byte) {
	if w.err == nil {
		if _, err := w.out.Write(b); err != nil {
			w.err = fmt.Errorf("wavio: %w", err)
		}
	}
}

func (w *Writer) seek(pos int64) {
	if w.err == nil {
		if _, err := w.seeker.Seek(pos, io.SeekStart); err != nil {
			w.err = fmt.Errorf("wavio: %w", err)
		}
	}
}
