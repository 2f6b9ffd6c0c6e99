package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral/wavio"
)

// stdio is the name of standard input and output.
const stdio = "-"

// A selection is the part of a recording to use. The zero value is all of it.
type selection struct {
	channel         channelChoice
	start, duration float64 // in seconds; a duration of 0 runs to the end
	delay           float64 // added to start, for the later of two recordings
}

// addFlags adds --channel, --start and --duration.
func (s *selection) addFlags(cmd *cobra.Command) {
	valueFlag(cmd, &s.channel, "channel", "channel", parseChannel, "all, mix, or one channel counted from 1 (default all)")
	complete(cmd, "channel", "all", "mix", "1", "2")
	timeFlag(cmd, &s.start, "start", "where to start, as 90, 1:30 or 1m30s")
	valueFlag(cmd, &s.duration, "duration", "time", parseDuration, "how much to use (default to the end)")
}

// An input is the selected part of an open recording. It can be read once.
type input struct {
	name     string // for messages and titles
	rate     int
	channels int     // that blocks delivers
	start    float64 // time of the first frame, in seconds
	frames   int64   // exact, or -1 when only reading will tell
	promised int64   // frames by the header's word, or -1 if it gives none: for estimates

	app      *app
	selected selection
	limit    int64 // most frames to deliver
	reader   *wavio.Reader
	file     *os.File // nil for standard input
	scratch  [][]float32
	warned   map[wavio.Warning]bool
}

// open opens a recording, or standard input for "-". The caller closes it.
func (a *app) open(path string, s selection) (*input, error) {
	in := &input{name: path, app: a, selected: s, warned: map[wavio.Warning]bool{}}
	var source io.Reader
	var err error
	if path == stdio {
		in.name = "stdin"
		source, err = a.takeStdin()
	} else {
		in.file, err = os.Open(path)
		source = in.file
	}
	if err == nil {
		widenPipe(source)
		err = in.readHeader(source)
	}
	if err != nil {
		in.close()
		if errors.Is(err, wavio.ErrUnsupported) && path != stdio {
			err = fmt.Errorf("%s | %s", strings.Replace(err.Error(), "-i FILE", "-i "+shellQuote(path), 1), a.pipedCommand(path))
		}
		return nil, about(in.name, err)
	}
	return in, nil
}

func (a *app) takeStdin() (io.Reader, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.stdinTaken:
		return nil, usagef("only one input can be %q", stdio)
	case isTerminal(a.stdin):
		return nil, usagef("it is a terminal; pipe a recording in, or name a file")
	}
	a.stdinTaken = true
	return a.stdin, nil
}

// statOf describes the file behind a stream, or returns nil if there is none.
func statOf[S any](stream S) fs.FileInfo {
	if f, ok := any(stream).(*os.File); ok {
		if stat, err := f.Stat(); err == nil {
			return stat
		}
	}
	return nil
}

func isRegular(stat fs.FileInfo) bool { return stat != nil && stat.Mode().IsRegular() }

func (in *input) readHeader(source io.Reader) (err error) {
	if in.reader, err = wavio.NewReader(source); err != nil {
		return err
	}
	info, s := in.reader.Info(), in.selected
	in.rate, in.channels = info.Rate, info.Channels
	if int(s.channel) > info.Channels {
		return fmt.Errorf("there is no channel %d: it has %d", s.channel, info.Channels)
	} else if s.channel != allChannels {
		in.channels = 1
	}
	first := int64(math.Round((s.start + s.delay) * float64(in.rate)))
	in.start, in.limit = float64(first)/float64(in.rate), math.MaxInt64
	if s.duration > 0 {
		in.limit = max(1, int64(math.Round(s.duration*float64(in.rate))))
	}
	in.frames, in.promised = -1, -1
	if info.Frames >= 0 {
		in.promised = min(max(0, info.Frames-first), in.limit)
	}
	if isRegular(statOf(source)) && info.Encoding != wavio.FLAC {
		in.frames = in.promised
	}
	if first > 0 && in.frames == 0 {
		return in.errEmpty()
	}
	return in.reader.SeekFrame(first)
}

func (in *input) close() {
	if in.file != nil {
		_ = in.file.Close() // it was only read
	}
}

var errNoAudio = errors.New("it holds no audio")

// errEmpty says why no frame was selected. The reader must know the true length.
func (in *input) errEmpty() error {
	total, s, flags := in.reader.Info().Frames, in.selected, "--start"
	if total <= 0 {
		return errNoAudio
	}
	if s.delay > 0 {
		flags = "--start plus --delay"
	}
	return fmt.Errorf("%s is at %.10g s, but the recording ends at %.6g s", flags, s.start+s.delay, float64(total)/float64(in.rate))
}

// read fills the start of dst with the next frames, fewer only at the end, and returns them.
func (in *input) read(dst [][]float32) ([][]float32, error) {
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
	return cut(dst, 0, n), err
}

// readPiece reads some of dst's frames from..to.
func (in *input) readPiece(dst [][]float32, from, to int) (int, error) {
	channels := in.reader.Info().Channels
	if channels == in.channels {
		return in.reader.Read(cut(dst, from, to))
	}
	if in.scratch == nil {
		in.scratch = makeChannels(channels, (32<<10)/channels)
	}
	n, err := in.reader.Read(cut(in.scratch, 0, min(to-from, len(in.scratch[0]))))
	if in.selected.channel == mixChannels {
		wavio.Mix(dst[0][:from], cut(in.scratch, 0, n))
	} else {
		copy(dst[0][from:], in.scratch[in.selected.channel-1][:n])
	}
	return n, err
}

func makeChannels(channels, frames int) [][]float32 {
	x := make([][]float32, channels)
	for c := range x {
		x[c] = make([]float32, frames)
	}
	return x
}

// cut returns frames from..to of each channel.
func cut(x [][]float32, from, to int) [][]float32 {
	part := make([][]float32, len(x))
	for c := range x {
		part[c] = x[c][from:to]
	}
	return part
}
