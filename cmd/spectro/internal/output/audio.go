package output

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/spectral/npy"
	"github.com/spectro/spectro/spectral/wavio"
)

// A SampleFormat holds the flags that say how audio is written. The zero value is float32, with its gain untouched.
type SampleFormat struct {
	bits      wavio.Encoding
	normalize bool
}

// AddFlags adds --bits and --normalize, for audio that goes to d.
func (f *SampleFormat) AddFlags(cmd *cobra.Command, d *Destination) {
	f.AddBitsFlag(cmd, d)
	cmd.Flags().BoolVar(&f.normalize, "normalize", false, "scale the result so that its peak is full scale")
	flags.Group(cmd, flags.Output, "normalize")
}

// AddBitsFlag adds --bits, and refuses it before any work unless d is WAV.
func (f *SampleFormat) AddBitsFlag(cmd *cobra.Command, d *Destination) {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if format, err := d.chosenFormat(); err == nil && format != "wav" && f.bits != wavio.Float32 {
			return console.Usagef("--bits is for WAV; %s holds floats", format)
		}
		return nil
	}
	choices := []string{"8", "16", "24", "32", "float"}
	flags.Value(cmd, &f.bits, "bits", "choice", func(s string) (wavio.Encoding, error) {
		e, ok := map[string]wavio.Encoding{
			"8": wavio.PCM8, "16": wavio.PCM16, "24": wavio.PCM24, "32": wavio.PCM32,
			"float": wavio.Float32, "float32": wavio.Float32,
		}[s]
		if !ok {
			return 0, fmt.Errorf("want %s", flags.OneOf(choices))
		}
		return e, nil
	}, "WAV samples: dithered integers of 8, 16, 24 or 32 bits, or float (default float)")
	flags.Complete(cmd, "bits", choices...)
	flags.Group(cmd, flags.Output, "bits")
}

// A Sound describes audio to be written.
type Sound struct {
	Rate     float64
	Channels int
	// Source is the recording that it is made from, if any, whose tags it keeps.
	Source *input.Input
}

// Like returns a sound with the rate, channels and tags of an input.
func Like(in *input.Input) Sound { return Sound{Rate: in.Rate, Channels: in.Channels, Source: in} }

// Audio writes what produce gives to its sink, one slice a channel, in the output's format.
func (o *Output) Audio(s Sound, f SampleFormat, produce func(loop.Sink) error) error {
	write, err := o.startAudio(s, f.bits)
	switch {
	case err != nil:
		return err
	case f.normalize:
		return normalized(write, s.Channels, produce)
	}
	return produce(func(block [][]float32) error {
		for _, x := range block {
			if err := checkFinite(x); err != nil {
				return err
			}
		}
		return write(block)
	})
}

func (o *Output) startAudio(s Sound, bits wavio.Encoding) (loop.Sink, error) {
	switch o.Format {
	case "wav":
		if s.Rate != math.Trunc(s.Rate) {
			return nil, fmt.Errorf("WAV cannot hold a rate of %.10g Hz; write .npy or .csv", s.Rate)
		}
		return o.wav(wavio.WriterConfig{Rate: int(s.Rate), Channels: s.Channels, Encoding: bits})
	case "npy":
		w, err := o.npy(npy.Float32, s.Channels)
		return func(block [][]float32) error { return w.Write(block...) }, err
	}
	return o.audioCSV(s.Rate, s.Channels)
}

// wav starts a WAV file. Clipping is reported when the output is complete.
func (o *Output) wav(cfg wavio.WriterConfig) (loop.Sink, error) {
	var stream io.Writer = o.Writer
	if o.canSeek() {
		stream = o.file
	} else if f := o.redirected(); f != nil {
		stream = f
	}
	w, err := wavio.NewWriter(stream, cfg)
	if err != nil {
		return nil, err
	}
	o.finish = func() error {
		if n := w.Clipped(); n > 0 {
			o.set.console.Warnf("%s: %d samples beyond full scale were clipped; add --normalize, or leave out --bits to keep them", o.Path, n)
		}
		return w.Close()
	}
	return func(block [][]float32) error { return console.About(o.Path, w.Write(block)) }, nil
}

func (o *Output) audioCSV(rate float64, channels int) (loop.Sink, error) {
	header := []string{"time"}
	for c := range channels {
		header = append(header, fmt.Sprint("channel_", c+1))
	}
	w, err := o.csv(header...)
	frame, count := make([]float32, channels), 0
	return func(block [][]float32) error {
		for i := range block[0] {
			for c := range frame {
				frame[c] = block[c][i]
			}
			if err := w.row([]float64{float64(count) / rate}, frame); err != nil {
				return err
			}
			count++
		}
		return nil
	}, err
}
