// Package input finds recordings, opens them, and reads the selected part in blocks.
package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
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

	console   *console.Console
	selected  Selection
	limit     int64 // most frames to deliver
	delivered atomic.Int64
	reader    *wavio.Reader
	file      *os.File // nil for standard input
	scratch   [][]float32
	warned    map[wavio.Warning]bool
}

// Open opens a recording, or standard input for "-". The caller closes it.
func Open(con *console.Console, path string, s Selection) (*Input, error) {
	in := &Input{Name: path, console: con, selected: s, warned: map[wavio.Warning]bool{}}
	var source io.Reader
	var err error
	if path == console.Stdio {
		in.Name = "stdin"
		source, err = con.TakeStdin()
	} else {
		in.file, err = os.Open(path)
		source = in.file
	}
	if err == nil {
		widenPipe(source)
		err = in.readHeader(source)
	}
	if err != nil {
		in.Close()
		if errors.Is(err, wavio.ErrUnsupported) && path != console.Stdio {
			err = fmt.Errorf("%s | %s", strings.Replace(err.Error(), "-i FILE", "-i "+console.QuotePath(path), 1), con.PipedCommand(path))
		}
		return nil, console.About(in.Name, err)
	}
	return in, nil
}

func isRegular(stat fs.FileInfo) bool { return stat != nil && stat.Mode().IsRegular() }

func (in *Input) readHeader(source io.Reader) (err error) {
	if in.reader, err = wavio.NewReader(source); err != nil {
		return err
	}
	info, s := in.reader.Info(), in.selected
	in.Rate = float64(info.Rate)
	if err := in.Choose(s.Channels); err != nil {
		return err
	}
	first := int64(math.Round((s.Start + s.Delay) * in.Rate))
	in.Start, in.limit = float64(first)/in.Rate, math.MaxInt64
	if s.Duration > 0 {
		in.limit = max(1, int64(math.Round(s.Duration*in.Rate)))
	}
	in.Frames, in.Promised = -1, -1
	if info.Frames >= 0 {
		in.Promised = min(max(0, info.Frames-first), in.limit)
	}
	if isRegular(console.Stat(source)) && info.Encoding != wavio.FLAC {
		in.Frames = in.Promised
	}
	if first > 0 && in.Frames == 0 {
		return in.errEmpty()
	}
	return in.reader.SeekFrame(first)
}

// Choose changes the selected channels, before anything is read.
func (in *Input) Choose(c Channels) error {
	stored := in.reader.Info().Channels
	for _, n := range c.Numbers {
		if n > stored {
			return fmt.Errorf("there is no channel %d: it has %d", n, stored)
		}
	}
	if in.selected.Channels, in.Channels = c, cmp.Or(len(c.Numbers), stored); c.Mix {
		in.Channels = 1
	}
	return nil
}

// Reader returns the decoder, for what it knows of the file. Only Blocks may read from it.
func (in *Input) Reader() *wavio.Reader { return in.reader }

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
	if isRegular(console.Stat(in.file)) {
		return max(0, in.Promised)
	}
	return max(0, in.Frames)
}

// Close closes the file.
func (in *Input) Close() {
	if in.file != nil {
		_ = in.file.Close() // it was only read
	}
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
	channels := in.reader.Info().Channels
	if in.selected.Channels.All() {
		return in.reader.Read(Cut(dst, from, to))
	}
	if in.scratch == nil {
		in.scratch = MakeChannels(channels, (32<<10)/channels)
	}
	n, err := in.reader.Read(Cut(in.scratch, 0, min(to-from, len(in.scratch[0]))))
	if in.selected.Channels.Mix {
		wavio.Mix(dst[0][:from], Cut(in.scratch, 0, n))
	}
	for c, number := range in.selected.Channels.Numbers {
		copy(dst[c][from:], in.scratch[number-1][:n])
	}
	return n, err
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
