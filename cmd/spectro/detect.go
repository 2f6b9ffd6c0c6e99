package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/spectro/spectro/cmd/spectro/internal/analysis"
	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/cmd/spectro/internal/clock"
	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/loop"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/survey"
)

type detectCommand struct {
	*archive.Batch
	to       output.Destination
	zone     clock.Zone
	units    analysis.Units
	band     analysis.Band
	cfg      survey.DetectorConfig
	clips    string
	margin   float64
	fromZero bool // --fmin is 0

	plans       archive.Cache[survey.DetectorConfig, *survey.Detector]
	schedule    *clock.Schedule
	guard       *archive.Guard
	stems       map[string]string // for each recording, what the paths of its clips start with
	clipsFailed atomic.Bool
}

// findings are the events in one recording.
type findings struct {
	source survey.Source
	events []survey.Event
}

func newDetectCommand(a *app) *cobra.Command {
	c := &detectCommand{cfg: survey.DetectorConfig{Threshold: 10, Background: 12}, margin: 0.25}
	cmd := &cobra.Command{
		Use:   "detect IN...",
		Short: "List the calls and other events in recordings, and cut their clips",
		Long: `Detect finds the sounds that stand above a running background in a band, and
writes one table of them for all the recordings. Sounds that overlap in time are
one event. Steady hum, a slow change of noise and wind below the band make none.

As .txt the table is a selection table for Raven. As .csv its columns are file,
start and end in seconds, low and high in Hz, peak in dBFS, and clock.
Under --shard only part 1 has the header, so that cat joins the parts.`,
		Example: `  spectro detect card/ --fmin 2k --fmax 9k -o calls.txt
  spectro detect card/ --fmin 20k --min-duration 2ms --clips clips -o bats.csv`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Batch = archive.NewBatch(a.Env, cmd)
	c.AddManyFlags(cmd)
	c.MostJobs = surveyJobs
	c.units.AddFlags(cmd)
	c.to.AddFlags(cmd, "txt", "csv")
	a.Device.AddFlags(cmd)
	c.zone.AddFlag(cmd)
	c.band.AddFlags(cmd)
	cmd.Flag("fmin").Usage += " (default two bins: 188 Hz at 48 kHz)"
	c.Selection.AddIQFlags(cmd)
	flags.Level(cmd, &c.cfg.Threshold, "threshold", 1, 200, "how far above the background an event must rise")
	flags.Time(cmd, &c.cfg.MinDuration, "min-duration", "leave out shorter events")
	flags.Time(cmd, &c.cfg.Merge, "merge", "join events that are less than this apart (default ten frames: 53ms at 48 kHz)")
	flags.Value(cmd, &c.cfg.Background, "background", "time", flags.ParseDuration, "a sound that lasts longer than this is background")
	flags.Count(cmd, &c.cfg.N, "nfft", 16, 1<<16, "FFT size (default 512 or less, but more for a low or narrow band)")
	cmd.Flags().StringVar(&c.clips, "clips", "", "`folder` in which to write each event as a WAV file")
	_ = cmd.MarkFlagDirname("clips")
	flags.Time(cmd, &c.margin, "margin", "how much a clip keeps before and after its event")
	return cmd
}

// check refuses flags that conflict, and settles those whose zero the library would take for its default.
func (c *detectCommand) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	if given("merge") && c.cfg.Merge == 0 {
		c.cfg.Merge = -1
	}
	low, _, _ := c.band.Within(math.MaxFloat32, true) // no band is beyond that rate
	c.fromZero = low == 0
	named, err := c.to.Chosen()
	switch _, parts := c.Shard(); {
	case err != nil:
		return err
	case parts > 0 && named.Path == "":
		return console.Usagef("name each part of the table with -o, as in -o part1.txt")
	case given("clips") && (c.clips == "" || c.clips == console.Stdio):
		return console.Usagef("--clips takes the name of a folder")
	case given("margin") && c.clips == "":
		return console.Usagef("--margin is for --clips")
	}
	return cmp.Or(c.band.Check(true), c.Selection.Check())
}

func (c *detectCommand) execute(cmd *cobra.Command, args []string) error {
	if err := c.check(cmd); err != nil {
		return err
	}
	var found []input.Recording
	c.schedule, found, c.guard = c.zone.Schedule(cmd.Context(), c.Batch, args, c.clips)
	t, err := c.Outputs.Target(&c.to, append(input.Paths(found), args[len(args)-1])...)
	if err = cmp.Or(err, c.nameClips(found)); err != nil {
		return err
	}
	cfg := survey.TableConfig{Format: survey.Raven}
	if cfg.Part, cfg.Parts = c.Shard(); t.Format == "csv" {
		cfg.Format = survey.CSV
	}
	if c.units.Physical() {
		cfg.Unit = c.units.LevelName()
	}
	estimate := func(in *input.Input) device.Work {
		n := cmp.Or(c.cfg.N, 512)
		return device.Of(in, spectral.STFTConfig{N: n, Hop: n / 2}.Flops(), 1)
	}
	var incomplete error
	err = c.Outputs.Write(t, func(out *output.Output) error {
		if err := out.Claim(cfg.Header()); err != nil {
			return err
		}
		table, err := survey.NewTableWriter(out, cfg)
		if err != nil {
			return err
		}
		searched := 0
		err = archive.Collect(cmd.Context(), c.Batch, found, estimate, c.search, func(f findings) error {
			searched++
			c.Verbosef("%s: %d events", f.source.Path, len(f.events))
			return table.Write(f.source, f.events)
		})
		if errors.Is(err, archive.ErrSomeFailed) && (searched > 0 || cfg.Parts > 0) {
			incomplete, err = err, nil
		}
		return err
	})
	if err == nil && incomplete == nil && c.clipsFailed.Load() {
		return errors.New("some clips were not written")
	}
	return cmp.Or(err, incomplete)
}

// search returns the events in a recording, and writes their clips.
func (c *detectCommand) search(ctx context.Context, in *input.Input, dev *kernels.Device) (findings, error) {
	cfg := c.cfg
	cfg.Rate, cfg.IQ, cfg.Lossy = in.Rate, in.IQ, in.Info().Bits == 0 && in.Info().Encoding != "csv"
	sig, err := in.IQSignals()
	if err != nil {
		return findings{}, err
	}
	if cfg.MinFreq, cfg.MaxFreq, err = c.band.For(sig, in.Rate, true); err != nil {
		return findings{}, err
	}
	if c.fromZero && !cfg.IQ {
		cfg.MinFreq = math.SmallestNonzeroFloat32
	}
	plan, err := c.plans.Get(cfg, func() (*survey.Detector, error) { return survey.NewDetector(dev, cfg) })
	if err != nil {
		return findings{}, err
	}
	bySignal := make([][]survey.Event, sig.Count)
	routes := loop.Each(sig, func(i int) loop.Route {
		s := plan.NewStream()
		return loop.Into(func(ctx context.Context, chunk []float32) (err error) {
			bySignal[i], err = s.Push(ctx, bySignal[i], chunk)
			return err
		}, func(ctx context.Context) (err error) {
			bySignal[i], err = s.Flush(ctx, bySignal[i])
			return err
		})
	})
	if err := loop.Run(ctx, in.Blocks(ctx, 0), routes, nil); err != nil {
		return findings{}, err
	}
	entry := c.schedule.Of(in)
	if errors.Is(entry.Err, survey.ErrSkippedTime) {
		c.Warnf("%s: its events have no clock time: %v", in.Name, entry.Err)
	}
	f := findings{source: survey.Source{Path: in.Name, Start: entry.Start, Before: entry.Before}}
	for i, events := range bySignal {
		for _, e := range events {
			e.Start, e.End, e.Channel = e.Start+in.Start, e.End+in.Start, sig.Number(i)-1
			e.Low, e.High, e.PeakFreq = e.Low+in.Center, e.High+in.Center, e.PeakFreq+in.Center
			e.Peak += float64(c.units.Offset(sig))
			f.events = append(f.events, e)
		}
	}
	f.events = survey.Unite(f.events)
	if err := c.writeClips(ctx, in.Name, f); err != nil {
		c.clipsFailed.Store(true) // the table still lists them
		c.Report(console.About(in.Name, err))
	}
	return f, ctx.Err()
}

// nameClips settles where the clips of each recording go, and refuses names that two would share.
func (c *detectCommand) nameClips(found []input.Recording) error {
	if c.clips == "" {
		return nil
	}
	c.stems = map[string]string{}
	owners := map[string]string{}
	for _, r := range found {
		if stat := input.Stat(r.Path); r.Path == console.Stdio || stat != nil && !stat.IsDir() && !stat.Mode().IsRegular() {
			return console.Usagef("--clips reads a recording again, which a pipe does not allow; name a file")
		}
		stem := input.Within(c.clips, strings.TrimSuffix(r.Rel, filepath.Ext(r.Rel)))
		if owner, taken := owners[strings.ToLower(stem)]; taken && r.Err == nil {
			return console.Usagef("the clips of %s and %s would have the same names; rename one, or name a folder above both so that the tree is kept", owner, r.Path)
		}
		owners[strings.ToLower(stem)], c.stems[r.Path] = r.Path, stem
	}
	c.guard.Keep(input.Paths(found))
	return nil
}

// writeClips cuts each event from its recording, under a name that ends in the event's start.
func (c *detectCommand) writeClips(ctx context.Context, name string, f findings) error {
	if c.clips == "" || len(f.events) == 0 {
		return nil
	}
	whole := c.Selection
	whole.Start, whole.Duration, whole.End = 0, 0, 0
	in, err := input.Open(c.Console, name, whole)
	if err != nil {
		return err
	}
	defer in.Close()
	if in.TagStart(in.StatedStart()); c.zone.Given() {
		in.TagStart(f.source.Start, true)
	}
	last := ""
	for _, e := range f.events {
		place := fmt.Sprintf("%010.3f", e.Start)
		if place == last { // at a rate of megahertz
			place = fmt.Sprintf("%016.9f", e.Start)
		} else {
			last = place
		}
		t := c.to.Beside(c.stems[name] + "_" + place + ".wav")
		if err := c.guard.Check(&t); err != nil {
			return err
		}
		if err := t.MakeFolder(); err != nil {
			return err
		}
		from := max(0, e.Start-c.margin)
		if err := in.Reselect(from, e.End+c.margin-from); err != nil {
			return err
		}
		if err := c.Outputs.Write(t, func(out *output.Output) error { return out.Excerpt(ctx, in) }); err != nil {
			return err
		}
	}
	return nil
}
