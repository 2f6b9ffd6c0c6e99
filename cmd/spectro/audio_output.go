package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/spectral/wavio"
)

// audioFormats are the formats of a command whose result is audio.
var audioFormats = []string{"wav", "npy", "csv"}

// A sampleFormat holds the flags that say how audio is written. The zero value is float32, with its gain untouched.
type sampleFormat struct {
	bits      wavio.Encoding
	normalize bool
}

// addFlags adds --bits and --normalize, for audio that goes to d.
func (f *sampleFormat) addFlags(cmd *cobra.Command, d *destination) {
	f.addBitsFlag(cmd, d)
	cmd.Flags().BoolVar(&f.normalize, "normalize", false, "scale the result so that its peak is full scale")
}

// addBitsFlag adds --bits, and refuses it before any work unless d is WAV.
func (f *sampleFormat) addBitsFlag(cmd *cobra.Command, d *destination) {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if format, err := d.chosenFormat(); err == nil && format != "wav" && f.bits != wavio.Float32 {
			return usagef("--bits is for WAV; %s holds floats", format)
		}
		return nil
	}
	choices := []string{"8", "16", "24", "32", "float"}
	valueFlag(cmd, &f.bits, "bits", "choice", func(s string) (wavio.Encoding, error) {
		e, ok := map[string]wavio.Encoding{
			"8": wavio.PCM8, "16": wavio.PCM16, "24": wavio.PCM24, "32": wavio.PCM32,
			"float": wavio.Float32, "float32": wavio.Float32,
		}[s]
		if !ok {
			return 0, fmt.Errorf("want %s", oneOf(choices))
		}
		return e, nil
	}, "WAV samples: dithered integers of 8, 16, 24 or 32 bits, or float (default float)")
	complete(cmd, "bits", choices...)
}

// An audioWriter appends frames, given as one slice a channel, all of one length.
type audioWriter func(block [][]float32) error

// audio writes what produce makes, in the output's format.
func (o *output) audio(rate, channels int, f sampleFormat, produce func(audioWriter) error) error {
	write, err := o.startAudio(rate, channels, f.bits)
	switch {
	case err != nil:
		return err
	case f.normalize:
		return normalized(write, channels, produce)
	}
	return produce(write)
}

func (o *output) startAudio(rate, channels int, bits wavio.Encoding) (audioWriter, error) {
	switch o.format {
	case "wav":
		return o.wav(wavio.WriterConfig{Rate: rate, Channels: channels, Encoding: bits})
	case "npy":
		w, err := o.npy(npyFloat32, channels)
		return func(block [][]float32) error { return w.interleave(block...) }, err
	}
	return o.audioCSV(rate, channels)
}

// wav starts a WAV file. Clipping is reported when the output is complete.
func (o *output) wav(cfg wavio.WriterConfig) (audioWriter, error) {
	var stream io.Writer = o.Writer
	if o.canSeek() {
		stream = o.file
	} else if f, ok := o.stream.(*os.File); ok {
		// Standard output that is redirected to a file gets a true header too. WriteAt refuses append mode.
		if _, err := f.WriteAt(nil, 0); err == nil && isRegular(statOf(f)) {
			stream = f
		}
	}
	w, err := wavio.NewWriter(stream, cfg)
	if err != nil {
		return nil, err
	}
	o.finish = func() error {
		if n := w.Clipped(); n > 0 {
			o.app.warnf("%s: %d samples beyond full scale were clipped; add --normalize, or leave out --bits to keep them", o.path, n)
		}
		return w.Close()
	}
	return func(block [][]float32) error { return about(o.path, w.Write(block)) }, nil
}

func (o *output) audioCSV(rate, channels int) (audioWriter, error) {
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
			if err := w.row([]float64{float64(count) / float64(rate)}, frame); err != nil {
				return err
			}
			count++
		}
		return nil
	}, err
}
