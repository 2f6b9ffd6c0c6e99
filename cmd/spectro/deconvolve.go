package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

func newDeconvolveCommand(a *app) *cobra.Command {
	var samples output.SampleFormat
	var length float64
	s := &sweepRun{cfg: spectral.DeconvolverConfig{Range: 60}}
	cmd := &cobra.Command{
		Use:   "deconvolve RECORDED SWEEP",
		Short: "Recover an impulse response from a recording of a sweep",
		Long: `Deconvolve gives the impulse response of whatever turned SWEEP into RECORDED. It
starts at the recording's first sample, so any latency shows as silence, and is
as long as the recording unless --length is given. If the latency is too short to
hold the start of the response, it starts earlier, and a note says by how much.

SWEEP usually comes from "spectro sweep", but may be any signal of up to
5 minutes at 48 kHz. Its idle channels are left out, and the others and its rate
are matched as in "spectro convolve".`,
		Example: `  spectro sweep -o sweep.wav
  spectro deconvolve recorded.wav sweep.wav --length 2s -o room.wav`,
		Args: flags.Args("RECORDED", "SWEEP"),
	}
	s.Archive = archive.New(a.Env, cmd, output.AudioFormats...)
	samples.AddFlags(cmd, &s.Destination)
	flags.Value(cmd, &length, "length", "time", flags.ParseDuration, "how much of the response to keep, from the recording's start (default all)")
	flags.Level(cmd, &s.cfg.Range, "range", 1, 120, "how far below its strongest frequency the sweep is trusted")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.run(cmd.Context(), args[0], args[1], func(ctx context.Context, j archive.Job, stimuli []*spectral.Stimulus) error {
			sound := output.Like(j.In)
			sound.Channels = len(stimuli)
			return j.Out.Audio(sound, samples, func(write loop.Sink) error { return s.deconvolve(ctx, j.In, stimuli, length, write) })
		})
	}
	return cmd
}

// deconvolve writes the response to each stimulus, all in step, up to so many seconds after lag 0.
func (s *sweepRun) deconvolve(ctx context.Context, in *input.Input, stimuli []*spectral.Stimulus, length float64, write loop.Sink) error {
	var impulses []*spectral.Impulse
	left := int64(math.MaxInt64)
	blocks := in.Blocks(ctx, max(stimuli[0].HeadLen(), convolutionBlock(len(s.sweep[0]), len(stimuli))))
	err := loop.RunPlanned(ctx, blocks, func(head [][]float32) (routes []loop.Route, err error) {
		lead := 0
		for c, stimulus := range stimuli {
			h, err := stimulus.Impulse(ctx, head[c%len(head)])
			if err != nil {
				return nil, err
			}
			impulses, lead = append(impulses, h), max(lead, h.Lead)
		}
		if lead > 0 {
			s.Notef("%s: the result starts %s (%d samples) before the recording, so that it holds the whole response",
				in.Name, analysis.Milliseconds(float64(lead)/in.Rate), lead)
		}
		if length > 0 {
			left = int64(lead) + max(1, int64(math.Round(length*in.Rate)))
		}
		for c, stimulus := range stimuli {
			routes = append(routes, loop.Through(stimulus.NewStream(lead)).From(c%len(head)))
		}
		return routes, nil
	}, func(results [][]float32) error {
		kept := min(left, int64(len(results[0])))
		left -= kept
		return write(input.Cut(results, 0, int(kept)))
	})
	missed := 0
	for _, h := range impulses {
		missed = max(missed, h.Missed(int(min(in.Delivered(), math.MaxInt32))))
	}
	if seconds := float64(missed) / in.Rate; err == nil && seconds > float64(len(s.sweep[0]))/s.rate/100 {
		s.Warnf("%s: it misses %.3g s of the sweep, whose frequencies are therefore missing from the response", in.Name, seconds)
	}
	return err
}

// A sweepRun is what deconvolve and distortion share: each pairs the channels
// of some recordings with those of a sweep.
type sweepRun struct {
	*archive.Archive
	cfg spectral.DeconvolverConfig

	name    string
	rate    float64
	sweep   [][]float32 // its live channels
	stimuli archive.Cache[float64, []*spectral.Stimulus]
}

// run calls process for each recording, with a stimulus for each channel of its result.
func (s *sweepRun) run(ctx context.Context, recordings, sweep string, process func(context.Context, archive.Job, []*spectral.Stimulus) error) error {
	s.AlsoRead = []string{sweep}
	in, err := input.Open(s.Console, sweep, s.Selection.Whole())
	if err != nil {
		return err
	}
	defer in.Close()
	channels, err := in.ReadAll(ctx, spectral.MaxSweepLen)
	if err != nil {
		return err
	}
	s.name, s.rate = in.Name, in.Rate
	live := spectral.LiveChannels(channels)
	for _, c := range live {
		s.sweep = append(s.sweep, channels[c])
	}
	estimate := func(in *input.Input) device.Work {
		return device.OfConvolving(in, len(s.sweep[0]), max(in.Channels, len(s.sweep)))
	}
	return s.Run(ctx, []string{recordings}, estimate, func(ctx context.Context, j archive.Job) error {
		stimuli, err := s.pair(j)
		if err == nil {
			err = process(ctx, j, stimuli)
		}
		if errors.Is(err, spectral.ErrSwapped) {
			return fmt.Errorf("%w: %s is the recording of this, and not what was played; name RECORDED first, then SWEEP", spectral.ErrSwapped, s.name)
		}
		return err
	})
}

func (s *sweepRun) pair(j archive.Job) ([]*spectral.Stimulus, error) {
	count, err := pairedChannels(j.In, len(s.sweep), s.name)
	if err != nil {
		return nil, err
	}
	stimuli, err := s.stimuli.Get(j.In.Rate, func() ([]*spectral.Stimulus, error) { return s.prepare(j.Dev, j.In) })
	if err != nil {
		return nil, console.About(s.name, err)
	}
	return slices.Repeat(stimuli, count/len(stimuli)), nil
}

// prepare returns the sweep's channels at the rate of a recording.
func (s *sweepRun) prepare(dev *kernels.Device, in *input.Input) (stimuli []*spectral.Stimulus, err error) {
	played := slices.Clone(s.sweep)
	if in.Rate != s.rate {
		if in.Rate != math.Trunc(in.Rate) || s.rate != math.Trunc(s.rate) {
			return nil, fmt.Errorf("it is at %.10g Hz and %s at %.10g Hz; bring them to one rate with spectro resample", s.rate, in.Name, in.Rate)
		}
		resampler, err := spectral.NewResampler(nil, spectral.ResamplerConfig{From: int(s.rate), To: int(in.Rate)})
		if err != nil {
			return nil, err
		}
		n := resampler.OutputLen(len(played[0]))
		if n > spectral.MaxSweepLen {
			return nil, fmt.Errorf("at %.10g Hz it has %d frames, past the limit of %d", in.Rate, n, spectral.MaxSweepLen)
		}
		played = input.MakeChannels(len(played), n)
		for c, x := range s.sweep {
			if err := resampler.Apply(played[c], x); err != nil {
				return nil, err
			}
		}
		s.Notef("%s: resampled from %.10g Hz to the %.10g Hz of %s", s.name, s.rate, in.Rate, in.Name)
	}
	stimuli = make([]*spectral.Stimulus, len(played))
	for c := 0; c < len(played) && err == nil; c++ {
		stimuli[c], err = spectral.NewStimulus(dev, played[c], s.cfg)
	}
	return stimuli, err
}
