package wavio

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

// The marks of [WriterConfig.Mark].
const markChunk, markVendor = "spct", "spectro"

// Limits of what is read and written.
const (
	MaxChannels = 1024
	MaxRate     = 1_000_000_000 // Hz
)

var (
	// ErrUnsupported marks audio in a format that this package does not decode,
	// such as MP3. The error names the format and the command that converts it.
	ErrUnsupported = errors.New("wavio: unsupported format")
	// ErrInvalid marks input that is not audio or is damaged beyond recovery.
	ErrInvalid = errors.New("wavio: invalid file")
)

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s; convert it with: ffmpeg -i FILE -c:a pcm_f32le -f wav -",
		ErrUnsupported, fmt.Sprintf(format, args...))
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// checkShape reports a rate or a channel count that is out of range.
func checkShape(rate, channels int) error {
	if channels < 1 || channels > MaxChannels {
		return fmt.Errorf("%d channels; want 1 to %d", channels, MaxChannels)
	}
	if rate < 1 || rate > MaxRate {
		return fmt.Errorf("sample rate %d Hz; want 1 to %d", rate, MaxRate)
	}
	return nil
}

// An Encoding is a way to store samples. All can be read, and all but ADPCM written.
type Encoding int

// The encodings. PCM is named for the width of the stored integer, of which
// [Info.Bits] may use fewer bits.
const (
	Float32 Encoding = iota
	PCM8
	PCM16
	PCM24
	PCM32
	Float64
	ALaw
	MuLaw
	IMAADPCM
	MSADPCM
	FLAC
)

var encodings = [...]struct {
	name  string
	width int // bytes a sample; 0 when samples are stored in blocks
}{
	Float32: {"float32", 4}, Float64: {"float64", 8},
	PCM8: {"pcm8", 1}, PCM16: {"pcm16", 2}, PCM24: {"pcm24", 3}, PCM32: {"pcm32", 4},
	ALaw: {"a-law", 1}, MuLaw: {"mu-law", 1},
	IMAADPCM: {"ima-adpcm", 0}, MSADPCM: {"ms-adpcm", 0}, FLAC: {"flac", 0},
}

// String returns a short name such as "pcm16".
func (e Encoding) String() string {
	if e < 0 || int(e) >= len(encodings) {
		return fmt.Sprintf("Encoding(%d)", int(e))
	}
	return encodings[e].name
}

func (e Encoding) width() int { return encodings[e].width }

// Info describes a recording.
type Info struct {
	Container string // "RIFF", "RIFX", "RF64", "BW64", "Wave64" or "FLAC"
	Encoding  Encoding
	Bits      int // significant bits of a stored sample
	Rate      int // frames a second
	Channels  int

	// Frames is the length, or -1 when the header does not give it. It is exact
	// for WAV from an input that can seek. Otherwise it is the header's promise,
	// which a recording cut short does not keep, until reading reaches the end.
	Frames int64

	// TagsFollow says that the input is a pipe, and that its header leaves room
	// after the audio for tags, which only reading to the end will bring.
	TagsFollow bool
	// Marked says that the file was written with [WriterConfig.Mark].
	Marked bool
}

// A Warning is something wrong with a recording that did not stop its reading.
type Warning struct {
	Kind WarningKind
	Text string // what was found and what was done about it
}

// String returns the warning's text.
func (w Warning) String() string { return w.Text }

// A WarningKind sorts warnings by what they mean for the audio.
type WarningKind int

// The kinds of warning.
const (
	Truncated    WarningKind = iota + 1 // the audio ends before it should
	Unread                              // what may be more audio could not be read
	Recovered                           // the file's structure is broken, but the audio was found
	Inconsistent                        // the format's fields contradict each other
	NonFinite                           // NaN or infinite samples were read as 0
)

// String returns a short name such as "truncated".
func (k WarningKind) String() string {
	if k < Truncated || k > NonFinite {
		return fmt.Sprintf("WarningKind(%d)", int(k))
	}
	return [...]string{"truncated", "unread", "recovered", "inconsistent", "non-finite"}[k-Truncated]
}

// findings collects what parsing and decoding learn beside the samples.
type findings struct {
	metadata Metadata
	samples  pcm.Decoder // counts those that are not finite
	marked   bool
	warnings []Warning
	formats  []string // of the warnings
}

// warn records the first warning of each format, however often a damaged file provokes it.
func (f *findings) warn(kind WarningKind, format string, args ...any) {
	if !slices.Contains(f.formats, format) {
		f.formats = append(f.formats, format)
		f.warnings = append(f.warnings, Warning{kind, fmt.Sprintf(format, args...)})
	}
}
