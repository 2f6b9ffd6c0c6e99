package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/meter"
)

func newInfoCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "info IN...",
		Short: "Print the format, levels and tags of recordings",
		Long: `Info reads each recording to its end and prints its format, length, levels and
tags. Levels are relative to a sample value of 1, so a full-scale sine has a
peak of 0 dB and an RMS level of -3 dB.`,
		Example: `  spectro info speech.wav
  spectro info --json recordings/ | jq 'select(.peak >= 0.999) | .file'`,
		Args: flags.Args("IN..."),
	}
	batch := archive.NewBatch(a.Env, cmd)
	var units analysis.Units
	units.AddFlags(cmd)
	var zone clock.Zone
	zone.AddFlag(cmd)
	measure := func(ctx context.Context, in *input.Input, _ *kernels.Device) (summary, error) {
		s, err := summarize(ctx, in)
		if units.Physical() {
			s.Unit, s.Peak = units.Name, units.Scale()*s.Peak
			floats.Scale(units.Scale(), s.RMS)
		}
		var skipped error
		if s.Start, skipped = zone.Text(in); skipped != nil {
			a.Warnf("%s: %v", in.Name, skipped)
		}
		return s, err
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return archive.Collect(cmd.Context(), batch, batch.Find(args), nil, measure, func(s summary) error {
			if asJSON {
				return console.PrintJSON(a.Console, s)
			}
			return a.Print(s.text())
		})
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object a line, with levels as sample values")
	return cmd
}

// A summary describes the selected part of a recording.
type summary struct {
	File      string            `json:"file"`
	Container string            `json:"container"`
	Encoding  string            `json:"encoding"`
	Bits      int               `json:"bits"`
	Rate      float64           `json:"rate"`
	Channels  int               `json:"channels"`
	Labels    []string          `json:"labels,omitempty"`
	Speakers  uint32            `json:"speakers,omitempty"`
	IQ        bool              `json:"iq,omitempty"`
	Center    float64           `json:"center,omitempty"`
	Start     string            `json:"start,omitempty"`
	Frames    int64             `json:"frames"`
	Duration  float64           `json:"duration"`
	Unit      string            `json:"unit,omitempty"`
	Peak      float64           `json:"peak"`
	RMS       []float64         `json:"rms"`
	Tags      map[string]string `json:"tags,omitempty"`
	Notes     []string          `json:"notes,omitempty"`
	Warnings  []string          `json:"warnings,omitempty"`
}

func summarize(ctx context.Context, in *input.Input) (summary, error) {
	info := in.Info()
	s := summary{
		File: in.Name, Container: info.Container, Encoding: info.Encoding, Bits: info.Bits,
		Rate: in.Rate, Channels: in.Channels, RMS: make([]float64, in.Channels),
		Speakers: in.Metadata().Speakers, IQ: in.IQ, Center: in.Center,
	}
	for c := 0; c < in.Channels && info.Labels != nil; c++ {
		s.Labels = append(s.Labels, in.Signals().Label(c))
	}
	measure := loop.Gather(func(_ context.Context, block [][]float32) error {
		for c, x := range block {
			peak, squares := levels(x)
			s.Peak, s.RMS[c] = max(s.Peak, peak), s.RMS[c]+squares
		}
		return nil
	}, nil)
	if err := loop.Run(ctx, in.Blocks(ctx, 0), []loop.Route{measure}, nil); err != nil && !errors.Is(err, input.ErrNoAudio) {
		return s, err
	}
	s.Frames = in.Delivered()
	for c, squares := range s.RMS {
		s.RMS[c] = math.Sqrt(squares / float64(max(1, s.Frames)))
	}
	s.Duration, s.Tags, s.Notes = float64(s.Frames)/s.Rate, in.Reader().Metadata().Map(), in.Reader().Notes()
	for _, w := range in.Reader().Warnings() {
		s.Warnings = append(s.Warnings, w.Text)
	}
	return s, nil
}

// levels returns the largest magnitude and the sum of squares.
func levels(x []float32) (peak, squares float64) {
	for _, v := range x {
		square := float64(v) * float64(v)
		squares += square
		if square > peak {
			peak = square
		}
	}
	return math.Sqrt(peak), squares
}

func (s summary) format() string {
	parts := []string{s.Container}
	if slices.Contains([]string{"RIFF", "RIFX", "RF64", "BW64", "Wave64"}, s.Container) {
		parts[0] = "WAV (" + s.Container + ")"
	}
	if s.Encoding == "ffmpeg" {
		parts = append(parts, "decoded by FFmpeg")
	} else if !strings.EqualFold(s.Container, s.Encoding) {
		parts = append(parts, s.Encoding)
	}
	if s.Bits > 0 {
		parts = append(parts, fmt.Sprint(s.Bits, " bits"))
	}
	return strings.Join(parts, ", ")
}

func (s summary) text() string {
	var b strings.Builder
	field := func(name, format string, args ...any) {
		fmt.Fprintf(&b, "  %-9s %s\n", console.Printable(name), console.Printable(fmt.Sprintf(format, args...)))
	}
	unit, levelName := meter.Unit{Name: cmp.Or(s.Unit, "FS")}, "dB"
	if s.Unit != "" {
		levelName = unit.LevelName()
	}
	decibels := func(x float64) string { return fmt.Sprintf("%.2f", unit.Level(x*x)) }
	rms := make([]string, len(s.RMS))
	for c, x := range s.RMS {
		rms[c] = decibels(x)
	}
	ms := int64(math.Round(s.Duration * 1000))
	fmt.Fprintln(&b, console.Printable(s.File))
	field("format", "%s", s.format())
	field("rate", "%.10g Hz", s.Rate)
	switch {
	case s.IQ:
		field("channels", "%d (%s)", s.Channels, input.Signals{IQ: true, Center: s.Center}.Kind())
	case s.Labels != nil:
		field("channels", "%d (%s)", s.Channels, strings.Join(s.Labels, ", "))
	default:
		field("channels", "%d", s.Channels)
	}
	if s.Start != "" {
		field("start", "%s", s.Start)
	}
	field("length", "%d:%02d:%02d.%03d (%d frames)", ms/3600000, ms/60000%60, ms/1000%60, ms%1000, s.Frames)
	field("peak", "%s %s", decibels(s.Peak), levelName)
	field("rms", "%s %s", strings.Join(rms, ", "), levelName)
	for _, key := range slices.Sorted(maps.Keys(s.Tags)) {
		field(key, "%s", s.Tags[key])
	}
	return b.String()
}
