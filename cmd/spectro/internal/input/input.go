// Package input finds recordings, opens them, and reads the selected part in blocks.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync/atomic"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/spectral/audio"
	"github.com/spectro/spectro/spectral/wavio"
)

// An Input is the selected part of an open recording. It can be read once.
type Input struct {
	Name     string  // for messages and titles
	Rate     float64 // frames a second
	Channels int     // that Blocks delivers
	Start    float64 // time of the first frame, in seconds
	Frames   int64   // exact, or -1 when only reading will tell
	Promised int64   // frames by the header's word, or -1 if it gives none: for estimates
	IQ       bool    // each two channels are I and Q
	Center   float64 // the frequency that their 0 Hz stands for

	console   *console.Console
	selected  Selection
	info      audio.Info // as it was opened
	metadata  *wavio.Metadata
	limit     int64 // most frames to deliver
	delivered atomic.Int64
	reader    *audio.Reader
	pipe      *os.File      // that the reader does not close
	decoding  chan struct{} // closed when Blocks has stopped reading
	scratch   [][]float32
	before    [][]float32                  // the margin ahead of the selected part
	mixed     struct{ sum, parts float64 } // squares of some samples of the mix, and of its channels
	said      map[string]bool
}

// Open opens a recording, or standard input for "-". The caller closes it.
func Open(con *console.Console, path string, s Selection) (*Input, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	in := &Input{Name: path, console: con, selected: s, said: map[string]bool{}}
	err := in.open(path)
	if err == nil {
		err = in.selectPart()
	}
	if err != nil {
		in.Close()
		return nil, console.About(in.Name, WithRemedy(err))
	}
	return in, nil
}

func (in *Input) open(path string) (err error) {
	var source io.Reader
	switch stat := Stat(path); {
	case path == console.Stdio:
		in.Name = "stdin"
		source, err = in.console.TakeStdin()
	case stat != nil && stat.Mode()&os.ModeNamedPipe != 0 && Extension(path) == "":
		in.pipe, err = os.Open(path)
		source = in.pipe
	default:
		in.reader, err = audio.Open(path, in.selected.Config())
		return err
	}
	if err == nil {
		widenPipe(source)
		in.reader, err = audio.NewReader(source, in.selected.Config())
	}
	return err
}

// WithRemedy adds to an error of package audio the flags that put it right.
func WithRemedy(err error) error {
	switch {
	case errors.Is(err, audio.ErrNoRate):
		return fmt.Errorf("%w; give it with --input-rate", err)
	case errors.Is(err, audio.ErrUnknown):
		return fmt.Errorf("%w; for raw samples, give --input-format and --input-rate", err)
	}
	return err
}

func (in *Input) selectPart() error {
	info, s := in.reader.Info(), in.selected
	in.info, in.metadata, in.Rate = info, in.reader.Metadata(), info.Rate
	if err := in.Choose(s.Channels); err != nil {
		return err
	}
	return in.selectTime()
}

func (in *Input) selectTime() error {
	info, s := in.info, in.selected
	frames := func(seconds float64) int64 { return int64(math.Round(seconds * in.Rate)) }
	first := frames(s.Start + s.Delay)
	in.Start, in.limit = float64(first)/in.Rate, math.MaxInt64
	if s.Duration > 0 {
		in.limit = max(1, frames(s.Duration))
	} else if s.End > 0 {
		in.limit = max(1, frames(s.End)-frames(s.Start))
	}
	in.Frames, in.Promised = -1, -1
	if info.Frames >= 0 {
		in.Promised = min(max(0, info.Frames-first), in.limit)
	}
	if info.Exact {
		in.Frames = in.Promised
	}
	if first > 0 && in.Frames == 0 {
		return in.errEmpty()
	}
	margin := int(min(first, int64(in.margin())))
	if err := in.reader.SeekFrame(first - int64(margin)); err != nil {
		return err
	}
	var err error
	in.before, err = in.readMargin(margin)
	return err
}

func (in *Input) margin() int { return min(in.selected.Margin, (1<<22)/in.Channels) }

// Before returns the frames just before the selected part, up to the selection's Margin.
func (in *Input) Before() [][]float32 { return in.before }

// After returns the frames that follow the selected part, up to so many and the selection's Margin. Blocks must have ended.
func (in *Input) After(frames int) ([][]float32, error) {
	if in.limit > 0 { // the recording has ended
		frames = 0
	}
	x, err := in.readMargin(min(frames, in.margin()))
	return x, console.About(in.Name, err)
}

func (in *Input) readMargin(frames int) ([][]float32, error) {
	defer func(limit int64) { in.limit = limit }(in.limit)
	in.limit = int64(frames)
	x, err := in.read(MakeChannels(in.Channels, frames))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return x, err
}

// Choose changes the selected channels, before anything is read.
func (in *Input) Choose(c Channels) error {
	stored := in.info.Channels
	for _, n := range c.Numbers {
		if n > stored {
			return fmt.Errorf("there is no channel %d: it has %d", n, stored)
		}
	}
	if in.selected.Channels, in.Channels = c, cmp.Or(len(c.Numbers), stored); c.Mix {
		in.Channels = 1
	}
	s := in.selected
	if in.IQ, in.Center = s.given("center") || in.info.IQ && c.paired(), in.info.Center; s.given("iq") {
		in.IQ = s.iq
	}
	if s.given("center") {
		in.Center = s.center
	} else if !in.IQ {
		in.Center = 0
	}
	return nil
}

// Info describes the whole recording, as it was known when it was opened.
func (in *Input) Info() audio.Info { return in.info }

// Reader returns the decoder, which stands at the selected start. It must not be used while Blocks runs.
func (in *Input) Reader() *audio.Reader { return in.reader }

// Ratio returns two whole numbers of up to 2³⁰ in the proportion of two rates, for a
// resampler. They are the rates if those are whole, and otherwise the nearest fraction.
func Ratio(from, to float64) (int, int) {
	const most = 1 << 30
	if from == math.Trunc(from) && to == math.Trunc(to) {
		return int(from), int(to)
	}
	// The convergents of a continued fraction.
	p, q, lastP, lastQ := 1.0, 0.0, 0.0, 1.0
	for x := from / to; q == 0 || math.Abs(p/q-from/to) > 1e-15*from/to; x = 1 / (x - math.Floor(x)) {
		nextP, nextQ := math.Floor(x)*p+lastP, math.Floor(x)*q+lastQ
		if !(max(nextP, nextQ) <= most) {
			break
		}
		p, q, lastP, lastQ = nextP, nextQ, p, q
	}
	if p == 0 || q == 0 { // beyond any resampler's range
		return int(max(1, p*most)), int(max(1, q*most))
	}
	return int(p), int(q)
}

// WholeRate returns the rate, for work that needs a whole number of Hz.
func (in *Input) WholeRate() (int, error) {
	if in.Rate != math.Trunc(in.Rate) {
		return 0, fmt.Errorf("its rate is %.10g Hz, and this needs a whole number", in.Rate)
	}
	return int(in.Rate), nil
}

// LikelyFrames returns the length that a picture is planned for, or 0 if it is
// unknown. The header of a pipe may say anything, but that of a FLAC file is true.
func (in *Input) LikelyFrames() int64 {
	if in.info.Seekable {
		return max(0, in.Promised)
	}
	return max(0, in.Frames)
}

// Close closes the file. It does not wait for a pipe that is being read.
func (in *Input) Close() {
	release := func() {
		if in.decoding != nil {
			<-in.decoding
		}
		if in.reader != nil {
			_ = in.reader.Close() // it was only read
		}
	}
	if in.pipe != nil {
		_ = in.pipe.Close()
	}
	if in.decoding != nil && !in.info.Seekable {
		go release()
		return
	}
	release()
}

// ErrNoAudio is the error of a recording with no frames.
var ErrNoAudio = errors.New("it holds no audio")

// errEmpty says why no frame was selected. The reader must know the true length.
func (in *Input) errEmpty() error {
	total, s, named := in.reader.Info().Frames, in.selected, "--start"
	if total <= 0 {
		return ErrNoAudio
	}
	if s.Delay > 0 {
		named = "--start plus --delay"
	}
	return fmt.Errorf("%s is at %.10g s, but the recording ends at %.6g s", named, s.Start+s.Delay, float64(total)/in.Rate)
}

// read fills the start of dst with the next frames, fewer only at the end, and returns them.
func (in *Input) read(dst [][]float32) ([][]float32, error) {
	want, n := int(min(int64(len(dst[0])), in.limit)), 0
	var err error
	for n < want && err == nil {
		var m int
		m, err = in.readPiece(dst, n, want)
		n += m
	}
	if in.limit -= int64(n); in.limit == 0 && err == nil {
		err = io.EOF
	}
	return Cut(dst, 0, n), err
}

// readPiece reads some of dst's frames from..to.
func (in *Input) readPiece(dst [][]float32, from, to int) (int, error) {
	channels := in.info.Channels
	if in.selected.Channels.All() {
		return in.reader.Read(Cut(dst, from, to))
	}
	if in.scratch == nil {
		in.scratch = MakeChannels(channels, (32<<10)/channels)
	}
	n, err := in.reader.Read(Cut(in.scratch, 0, min(to-from, len(in.scratch[0]))))
	if in.selected.Channels.Mix {
		in.measureMix(wavio.Mix(dst[0][:from], Cut(in.scratch, 0, n))[from:])
	}
	for c, number := range in.selected.Channels.Numbers {
		copy(dst[c][from:], in.scratch[number-1][:n])
	}
	return n, err
}

// measureMix adds to what tells whether channels cancel. A few of the samples tell that.
func (in *Input) measureMix(mix []float32) {
	for i := 0; i < len(mix); i += 13 {
		in.mixed.sum += float64(mix[i]) * float64(mix[i])
		for _, x := range in.scratch {
			in.mixed.parts += float64(x[i]) * float64(x[i])
		}
	}
}

// cancels reports whether the mix is over 15 dB below that of unrelated channels.
func (in *Input) cancels() bool {
	n := float64(in.info.Channels)
	return in.mixed.sum < 0.03*in.mixed.parts/(n*n)
}

// MakeChannels returns silence, one slice a channel.
func MakeChannels(channels, frames int) [][]float32 {
	x := make([][]float32, channels)
	for c := range x {
		x[c] = make([]float32, frames)
	}
	return x
}

// Cut returns frames from..to of each channel.
func Cut(x [][]float32, from, to int) [][]float32 {
	part := make([][]float32, len(x))
	for c := range x {
		part[c] = x[c][from:to]
	}
	return part
}
