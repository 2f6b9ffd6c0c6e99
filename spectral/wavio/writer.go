package wavio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spectro/spectro/internal/vec"
)

// WriterConfig describes the WAV file that a [Writer] makes.
type WriterConfig struct {
	Rate     int // frames a second; required
	Channels int // required

	// Encoding is Float32, the default, or PCM8, PCM16, PCM24 or PCM32.
	Encoding Encoding
	// NoDither rounds to the nearest integer. By default, triangular noise of ±1
	// step is added first to PCM8, PCM16 and PCM24, so that the error does not
	// follow the signal. The noise is the same in every run, and starts with the
	// first sample that needs rounding: integers that were only read are written
	// back exactly.
	NoDither bool
}

// A Writer encodes a WAV file piece by piece. It is not safe for concurrent use.
type Writer struct {
	cfg     WriterConfig
	out     io.Writer
	seeker  io.Seeker // nil for a pipe
	start   int64     // where the header is
	planned int64     // frames, when known from the start; otherwise -1
	frames  int64
	ints    *quantizer
	err     error

	interleaved []float32
	raw         []byte
}

var errClosed = errors.New("wavio: the writer is closed")

// NewWriter starts a WAV file in w, whose closing is left to the caller.
//
// If w can seek, Close puts the length in the header, and a file that has passed
// 4 GiB becomes RF64; such a w must not be in append mode. Otherwise the header
// says "read to the end", as FFmpeg's does in a pipe.
func NewWriter(w io.Writer, cfg WriterConfig) (*Writer, error) { return newWriter(w, cfg, -1) }

func newWriter(out io.Writer, cfg WriterConfig, planned int64) (*Writer, error) {
	if out == nil {
		return nil, errors.New("wavio: nil writer")
	}
	if err := cfg.check(); err != nil {
		return nil, err
	}
	w := &Writer{cfg: cfg, out: out, planned: planned, ints: newQuantizer(cfg)}
	if s, ok := out.(io.Seeker); ok && planned < 0 {
		if start, err := s.Seek(0, io.SeekCurrent); err == nil {
			w.seeker, w.start = s, start
		}
	}
	if w.put(w.header(planned)); w.err != nil {
		return nil, w.err
	}
	return w, nil
}

func (cfg WriterConfig) check() error {
	if err := checkShape(cfg.Rate, cfg.Channels); err != nil {
		return fmt.Errorf("wavio: cannot write %w", err)
	}
	if cfg.Encoding < Float32 || cfg.Encoding > PCM32 {
		return fmt.Errorf("wavio: cannot write %v; want float32, pcm8, pcm16, pcm24 or pcm32", cfg.Encoding)
	}
	return nil
}

func (cfg WriterConfig) frameSize() int { return cfg.Channels * cfg.Encoding.width() }

// Write appends the frames in src, which holds one slice a channel, all of one
// length. Float32 keeps every value as it is; integers clip at full scale.
func (w *Writer) Write(src [][]float32) error {
	frames, err := frameCount(src, w.cfg.Channels)
	if err != nil {
		return err
	}
	width, frameSize := w.cfg.Encoding.width(), w.cfg.frameSize()
	for at := 0; at < frames && w.err == nil; {
		n := min(frames-at, pieceFrames(len(src)))
		w.raw = slices.Grow(w.raw[:0], n*frameSize+3)[:n*frameSize]
		if w.cfg.Encoding == Float32 {
			encodeFloat32(w.raw, w.interleave(src, at, at+n))
		} else {
			encodeInts(w.raw, w.ints.quantize(src, at, at+n), width)
		}
		w.put(w.raw)
		w.frames += int64(n)
		at += n
	}
	return w.err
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
func (w *Writer) Clipped() int64 { return w.ints.clipped }

// Close completes the file. It does not close the underlying writer.
func (w *Writer) Close() error {
	sized := w.seeker != nil || w.planned >= 0
	size := w.frames * int64(w.cfg.frameSize())
	// Without a size in the header, a pad byte would be taken for a sample.
	if sized && size%2 == 1 {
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

// header returns all that precedes the given number of frames, or an unknown number if negative.
func (w *Writer) header(frames int64) []byte {
	le := binary.LittleEndian
	size := frames * int64(w.cfg.frameSize())
	rf64 := needsRF64(size)
	size32 := func(n int64) uint32 {
		if frames < 0 || rf64 {
			return math.MaxUint32
		}
		return uint32(n)
	}
	chunks := appendChunk(nil, "fmt ", w.cfg.formatChunk())
	if w.cfg.Encoding == Float32 && (w.seeker != nil || frames >= 0) {
		chunks = appendChunk(chunks, "fact", le.AppendUint32(nil, size32(frames)))
	}
	chunks = le.AppendUint32(append(chunks, "data"...), size32(size))

	// A file that may yet pass 4 GiB keeps the ds64 chunk's place with a JUNK chunk (EBU Tech 3306).
	magic, total := "RIFF", 4+int64(len(chunks))+size+size%2
	if rf64 || w.seeker != nil {
		id, body := "JUNK", make([]byte, 28)
		total += 8 + int64(len(body))
		if rf64 {
			magic, id = "RF64", "ds64"
			for i, n := range []int64{total, size, frames} {
				le.PutUint64(body[8*i:], uint64(n))
			}
		}
		chunks = append(appendChunk(nil, id, body), chunks...)
	}
	return slices.Concat(le.AppendUint32([]byte(magic), size32(total)), []byte("WAVE"), chunks)
}

// needsRF64 reports whether a file with size bytes of audio outgrows RIFF's 32-bit sizes.
func needsRF64(size int64) bool {
	const longestHeader = 128
	return size > math.MaxUint32-longestHeader
}

func appendChunk(dst []byte, id string, body []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(append(dst, id...), uint32(len(body))), body...)
}

// formatChunk uses the plain form, which every program reads, for mono and
// stereo, and the extensible form, with no speakers assigned, for more channels.
func (cfg WriterConfig) formatChunk() []byte {
	le := binary.LittleEndian
	tag, bits := uint16(tagPCM), uint16(8*cfg.Encoding.width())
	if cfg.Encoding == Float32 {
		tag = tagFloat
	}
	b := le.AppendUint16(le.AppendUint16(nil, tag), uint16(cfg.Channels))
	b = le.AppendUint32(le.AppendUint32(b, uint32(cfg.Rate)), uint32(cfg.Rate)*uint32(cfg.frameSize()))
	b = le.AppendUint16(le.AppendUint16(b, uint16(cfg.frameSize())), bits)
	switch {
	case cfg.Channels > 2:
		le.PutUint16(b, tagExtensible)
		b = le.AppendUint32(le.AppendUint16(le.AppendUint16(b, 22), bits), 0)
		b = append(le.AppendUint32(b, uint32(tag)), "\x00\x00\x10\x00"+guidStandard...)
	case tag == tagFloat:
		b = le.AppendUint16(b, 0)
	}
	return b
}
