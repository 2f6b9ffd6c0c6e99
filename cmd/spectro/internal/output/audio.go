package output

import (
	"context"
	"fmt"
	"io"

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

// AddBitsFlag adds --bits, and refuses it before any work unless d can hold them.
func (f *SampleFormat) AddBitsFlag(cmd *cobra.Command, d *Destination) {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		switch t, err := d.Chosen(); {
		case err == nil && !t.Sound() && f.bits != wavio.Float32:
			return console.Usagef("--bits is for WAV and FLAC; %s holds floats", t.Format)
		case t.Format == "flac" && cmd.Flags().Changed("bits") && flacBits[f.bits] == 0:
			return console.Usagef("FLAC is written with --bits 8, 16 or 24; for more, write .wav")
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
	}, "samples: dithered integers of 8, 16, 24 or 32 bits, or float (default float, or 24 for FLAC)")
	flags.Complete(cmd, "bits", choices...)
	flags.Group(cmd, flags.Output, "bits")
}

// A Sound describes audio to be written.
type Sound struct {
	Rate     float64
	Channels int
	Frames   int64 // above 0 if known from the start, for the header of a pipe
	// Source is the recording that it is made from, if any, whose tags it keeps.
	Source *input.Input
}

// Like returns a sound with the rate, channels and tags of an input.
func Like(in *input.Input) Sound { return Sound{Rate: in.Rate, Channels: in.Channels, Source: in} }

// AsLongAs is Like for a sound that also has the length of the input.
func AsLongAs(in *input.Input) Sound {
	s := Like(in)
	s.Frames = in.Frames
	return s
}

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
	case "wav", "flac":
		w, err := o.sound(s, bits)
		return func(block [][]float32) error { return console.About(o.Path, w.Write(block)) }, err
	case "npy":
		w, err := o.npy(npy.Float32, s.Channels)
		return func(block [][]float32) error { return w.Write(block...) }, err
	}
	return o.audioCSV(s.Rate, s.Channels)
}

// Excerpt copies the selected part of a recording, bit for bit.
func (o *Output) Excerpt(ctx context.Context, in *input.Input) error {
	e := in.Lossless()
	if !o.Sound() {
		return o.excerptAsNumbers(ctx, in, e == wavio.Float64 || e == wavio.PCM32)
	}
	if o.Format == "flac" && flacBits[e] == 0 {
		return fmt.Errorf("FLAC cannot hold its %v samples bit for bit; write .wav", e)
	}
	w, err := o.sound(AsLongAs(in), e)
	if err != nil {
		return err
	}
	return in.Exact(ctx, func(block [][]float64) error { return console.About(o.Path, w.WriteExact(block)) })
}

// excerptAsNumbers writes float32, or float64 if the samples are wide.
func (o *Output) excerptAsNumbers(ctx context.Context, in *input.Input, wide bool) error {
	names := audioColumns(in.Channels)
	start, timed := o.Table, o.Format == "csv"
	if !timed {
		if names = names[1:]; wide {
			start = o.wideTable
		}
	}
	write, err := start(names...)
	if err != nil {
		return err
	}
	var keys []float64 // which a table does not round
	var values []float32
	count := 0
	return in.Exact(ctx, func(block [][]float64) error {
		for i := range block[0] {
			if keys, values = keys[:0], values[:0]; timed {
				keys = append(keys, float64(count)/in.Rate)
			}
			for _, x := range block {
				if wide {
					keys = append(keys, x[i])
				} else {
					values = append(values, float32(x[i]))
				}
			}
			if err := write(keys, values); err != nil {
				return err
			}
			count++
		}
		return nil
	})
}

// flacBits are the depths of FLAC that hold each encoding.
var flacBits = map[wavio.Encoding]int{wavio.PCM8: 8, wavio.PCM16: 16, wavio.PCM24: 24, wavio.ALaw: 16, wavio.MuLaw: 16}

// sound starts a WAV or FLAC file. Clipping is reported when the output is complete.
func (o *Output) sound(s Sound, e wavio.Encoding) (*wavio.Writer, error) {
	cfg, remedy := wavio.WriterConfig{ExactRate: s.Rate, Channels: s.Channels, Encoding: e, Mark: true}, "leave out --bits"
	if o.Format == "flac" {
		cfg.Encoding, cfg.Bits, remedy = wavio.FLAC, flacBits[e], "write .wav"
	}
	if s.Source != nil {
		if cfg.Metadata = s.Source.Metadata(); s.Channels != s.Source.Channels {
			cfg.Metadata.Select(nil)
		}
	}
	var stream io.Writer = o.Writer
	if o.canSeek() {
		stream = o.file
	} else if f := o.redirected(); f != nil {
		stream = f
	} else {
		cfg.Frames = max(s.Frames, 0)
	}
	w, err := wavio.NewWriter(stream, cfg)
	if err != nil {
		return nil, err
	}
	o.finish = func() error {
		if n := w.Clipped(); n > 0 {
			o.set.console.Warnf("%s: %d samples beyond full scale were clipped; add --normalize, or %s to keep them", o.Path, n, remedy)
		}
		return w.Close()
	}
	return w, nil
}

func audioColumns(channels int) []string {
	names := []string{"time"}
	for c := range channels {
		names = append(names, fmt.Sprint("channel_", c+1))
	}
	return names
}

func (o *Output) audioCSV(rate float64, channels int) (loop.Sink, error) {
	w, err := o.csv(audioColumns(channels)...)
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
