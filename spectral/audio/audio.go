// Package audio opens a recording of any format, and streams it in constant memory.
//
// [Open] knows a format by its content: WAV, FLAC, MP3, Ogg Vorbis, Ogg Opus, AIFF,
// NumPy arrays and CSV. Raw samples and SigMF have no header to go by, and are known
// by their names or from [Config]. The rest can be left to FFmpeg.
//
// Samples are float32, one slice a channel, with full scale at ±1. A frame is one
// sample of every channel. What was recovered from damage is reported by
// [Reader.Warnings], and the conventions that were applied by [Reader.Notes].
package audio

import (
	"errors"
	"fmt"
	"time"

	"github.com/spectro/spectro/spectral/wavio"
)

// Config says how to open a recording. The zero value suits every format with a header.
type Config struct {
	// AsStored gives the file's own samples and rate. Otherwise a time-expanded
	// recording has its true rate, and a triggered one the silence that it skips.
	AsStored bool

	// FFmpeg is the program, such as "ffmpeg" on the PATH, that decodes what this
	// package does not. It runs with no shell, and may open local files only. If
	// empty, no program is run.
	FFmpeg string

	// Format is that of raw little-endian samples: one of [RawFormats]. It applies
	// to input with no header of WAV, FLAC, AIFF, Ogg or NumPy.
	Format string
	// Rate is in Hz, for raw samples, NumPy arrays, and CSV, where it overrides a time column.
	Rate float64
	// Channels is how many are interleaved in raw real samples; by default one.
	Channels int
}

// Info describes a recording.
type Info struct {
	Container string // such as "RIFF", "FLAC", "MP3", "Ogg", "AIFF", "raw", "SigMF", "NumPy" or "CSV"
	Encoding  string // such as "pcm16", "float32", "flac" or "opus"
	Bits      int    // significant bits of a stored sample; 0 for a lossy codec
	// Lossless is the encoding in which a [wavio.Writer] keeps what ReadExact gives, bit for bit.
	Lossless wavio.Encoding

	Rate     float64 // frames a second
	Channels int
	Labels   []string // of the channels, or nil

	// Frames is the length if Exact. Otherwise it is a header's promise, an
	// estimate, or -1, until [Reader.Count] or the end of reading makes it exact.
	Frames   int64
	Exact    bool
	Seekable bool // SeekFrame can go back

	IQ     bool    // each pair of channels is the real and imaginary part of one signal
	Center float64 // the frequency in Hz that its 0 Hz stands for, or 0

	// Start is the time of the first frame, or zero. Unless Zoned, the source names
	// no zone, and Start is what the recorder's clock showed, as if in UTC.
	Start time.Time
	Zoned bool
}

var (
	// ErrUnsupported marks audio in a format that needs FFmpeg, when there is none.
	ErrUnsupported = errors.New("audio: unsupported format")
	// ErrInvalid marks input that is not audio or is damaged beyond recovery.
	ErrInvalid = errors.New("audio: invalid file")
	// ErrUnknown marks input in no known format, which may be raw samples that need [Config.Format].
	ErrUnknown = errors.New("audio: unknown format")
	// ErrNoRate marks input that does not state its sample rate, and so needs [Config.Rate].
	ErrNoRate = errors.New("audio: no sample rate")
)

func failure(kind error, format string, args ...any) error {
	return fmt.Errorf("%w: %s", kind, fmt.Sprintf(format, args...))
}

func invalid(format string, args ...any) error { return failure(ErrInvalid, format, args...) }

// lowestRate is about one frame in three years.
const lowestRate = 1e-8

func checkShape(rate float64, channels int) error {
	if channels < 1 || channels > wavio.MaxChannels {
		return fmt.Errorf("%d channels; want 1 to %d", channels, wavio.MaxChannels)
	}
	if !(rate >= lowestRate && rate <= wavio.MaxRate) {
		return fmt.Errorf("a sample rate of %g Hz; want %g to %d", rate, lowestRate, wavio.MaxRate)
	}
	return nil
}
