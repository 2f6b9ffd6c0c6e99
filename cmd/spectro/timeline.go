package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"sync"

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
	"github.com/spectro/spectro/cmd/spectro/internal/picture"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
	"github.com/spectro/spectro/spectral/survey"
)

// savedFormat is that of a timeline which can be merged with others, or drawn again.
const savedFormat = "npz"

// surveyJobs keeps a survey's memory small on many processors, which share the transforms of that many files.
const surveyJobs = 8

type timelineCommand struct {
	*archive.Batch
	to         output.Destination
	zone       clock.Zone
	units      analysis.Units
	band       analysis.Band
	picture    picture.PanelFlags
	axis       spectral.Axis
	resolution float64
	n          int
	relative   bool
}

func newTimelineCommand(a *app) *cobra.Command {
	c := &timelineCommand{}
	cmd := &cobra.Command{
		Use:   "timeline IN...",
		Short: "Draw any number of recordings on one clock, with their gaps",
		Long: `Timeline draws the long-term spectral average of one recorder's files. Each starts
when its tags or its name say, and time that none covers is hatched.

As .npy the result is columns × bins in dBFS, from the first recording's start,
with NaN where nothing was recorded. As .csv it is a line for each column.
As .npz it can be given to timeline again: to draw it in another way, or with
the other parts that --shard made, to merge them.`,
		Example: `  spectro timeline card/ --timezone Europe/Berlin --fmax 12k --relative
  spectro timeline card/ --resolution 1m --nfft 512 -o levels.npy
  spectro timeline card/ --shard 1/2 -o part1.npz
  spectro timeline card/ --shard 2/2 -o part2.npz
  spectro timeline part1.npz part2.npz -o season.pdf`,
		Args: flags.Args("IN..."),
		RunE: c.execute,
	}
	c.Batch = archive.NewBatch(a.Env, cmd)
	c.AddManyFlags(cmd)
	c.MostJobs = surveyJobs
	c.units.AddFlags(cmd)
	c.to.AddFlags(cmd, append(slices.Clone(output.AnalysisFormats), savedFormat)...)
	a.Device.AddFlags(cmd)
	c.zone.AddFlag(cmd)
	flags.Value(cmd, &c.resolution, "resolution", "time", flags.ParseDuration, "the time in a column (default a round one that gives 2400 columns, or the recorder's cycle)")
	flags.Count(cmd, &c.n, "nfft", 4, analysis.MaxFrameLen, "FFT size at the highest rate (default 1024)")
	c.Selection.AddIQFlags(cmd)
	c.Selection.Faintest = input.FaintestInDB
	c.band.AddFlags(cmd)
	c.picture.Pooling = spectral.PoolMean
	c.picture.AddFlags(cmd)
	flags.Group(cmd, flags.Own, "pool")
	picture.RelativeFlag(cmd, &c.relative)
	flags.Enum(cmd, &c.axis, "axis", []spectral.Axis{spectral.AxisLinear, spectral.AxisLog, spectral.AxisMel}, "spacing of frequencies")
	flags.Group(cmd, flags.Picture, "axis")
	return cmd
}

func (c *timelineCommand) execute(cmd *cobra.Command, args []string) error {
	named, err := c.to.Chosen()
	_, errLook := c.picture.Drawn(&c.to)
	if err = cmp.Or(err, errLook, c.band.Check(true), c.Selection.Check()); err != nil {
		return err
	}
	if named.Format == savedFormat {
		if err := flags.Refuse(cmd, "is for when the timeline is drawn, and .npz keeps all of it", "fmin", "fmax", "relative", "calibration", "full-scale"); err != nil {
			return err
		}
	}
	if _, parts := c.Shard(); named.Path == "" && (parts > 0 || named.Format == savedFormat) {
		return console.Usagef("name the result with -o, as in -o part1.npz")
	}
	saved := func(arg string) bool { return input.Extension(arg) == savedFormat }
	if !slices.ContainsFunc(args, saved) {
		return c.survey(cmd.Context(), args)
	}
	args = input.Paths(c.Find(args)) // for wildcards
	if i := slices.IndexFunc(args, func(arg string) bool { return !saved(arg) }); i >= 0 {
		return console.Usagef("%s is no saved timeline; give recordings or .npz files, not both", args[i])
	}
	settled := slices.DeleteFunc(append(flags.Under(cmd, flags.Input), "resolution", "nfft", "pool", "shard"), func(name string) bool {
		return name == "timezone" || name == "calibration" || name == "full-scale"
	})
	if err := flags.Refuse(cmd, "was settled when the .npz was made", settled...); err != nil {
		return err
	}
	return c.merge(args)
}

// merge makes the result from saved timelines.
func (c *timelineCommand) merge(names []string) error {
	t, err := c.Outputs.Target(&c.to, names...)
	if err != nil {
		return err
	}
	line, info, err := survey.LoadTimeline(names...)
	if pe, ok := errors.AsType[*fs.PathError](err); ok {
		return console.About(pe.Path, pe.Err)
	} else if err != nil {
		return console.Plainly(err)
	}
	defer line.Close()
	if !c.picture.Given("timezone") && info.Zone != "" {
		_ = c.zone.Set(info.Zone) // else the start's own offset serves
	}
	return c.write(t, line, info)
}

// survey makes the result from recordings.
func (c *timelineCommand) survey(ctx context.Context, args []string) error {
	schedule, found, _ := c.zone.Schedule(ctx, c.Batch, args, "")
	t, err := c.Outputs.Target(&c.to, append(input.Paths(found), args[len(args)-1])...)
	if err != nil {
		return err
	}
	var once sync.Once
	var line *survey.Timeline
	var info survey.TimelineInfo
	var unplanned error
	// The device, and a single recording's header, are known only once a recording is open.
	plan := func(dev *kernels.Device, entries []clock.Entry) {
		once.Do(func() { line, info, unplanned = c.plan(dev, entries, args) })
	}
	estimate := func(in *input.Input) device.Work {
		n := cmp.Or(c.n, 1024)
		return device.Of(in, spectral.STFTConfig{N: n, Hop: n / 3}.Flops(), 1.5)
	}
	added := 0
	err = archive.Collect(ctx, c.Batch, found, estimate, func(ctx context.Context, in *input.Input, dev *kernels.Device) (struct{}, error) {
		e, entries := schedule.Of(in), schedule.Entries
		if len(entries) == 0 {
			entries = []clock.Entry{e}
		}
		if len(entries) == 1 {
			e = alone(e)
		}
		if err := unplaced(e); err != nil {
			return struct{}{}, err
		}
		if plan(dev, entries); unplanned != nil {
			return struct{}{}, console.Fatal(unplanned)
		}
		return struct{}{}, c.add(ctx, line, in, e)
	}, func(struct{}) error {
		added++
		return nil
	})
	if _, parts := c.Shard(); err != nil && (!errors.Is(err, archive.ErrSomeFailed) || added == 0 && parts == 0) {
		return err
	}
	if plan(nil, schedule.Entries); unplanned != nil {
		return unplanned
	}
	defer line.Close()
	return cmp.Or(c.write(t, line, info), err)
}

// alone returns the entry of the only recording, which needs no start: it is drawn from 0.
func alone(e clock.Entry) clock.Entry {
	if errors.Is(e.Err, clock.ErrNoStart) {
		e.Err = nil
	}
	return e
}

// unplaced says why a recording has no place on the timeline, if it has none.
func unplaced(e clock.Entry) error {
	if e.Err == nil && e.Overlaps != "" {
		return fmt.Errorf("it overlaps %s in time, and is left out; make a timeline for each recorder, or see --timezone", e.Overlaps)
	}
	return e.Err
}

// plan returns an empty timeline that spans the entries. It is the same in every shard.
func (c *timelineCommand) plan(dev *kernels.Device, entries []clock.Entry, args []string) (*survey.Timeline, survey.TimelineInfo, error) {
	if len(entries) == 1 {
		entries = []clock.Entry{alone(entries[0])}
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e clock.Entry) bool { return unplaced(e) != nil })
	info := survey.TimelineInfo{Title: filepath.Base(input.Resolve(args[0])), Recordings: len(entries), ChannelNumbers: c.Selection.Channels.Numbers, Zone: c.zone.Name()}
	if info.Part, info.Parts = c.Shard(); len(args) > 1 {
		info.Title += fmt.Sprintf(" and %d more", len(args)-1)
	} else if args[0] == console.Stdio {
		info.Title = "stdin"
	}
	if len(entries) == 0 {
		return nil, info, errors.New("no recording could be put on the timeline")
	}
	first := slices.MinFunc(entries, func(a, b clock.Entry) int { return a.Start.Compare(b.Start) })
	cfg := survey.TimelineConfig{
		Start: first.Start, Resolution: c.resolution, N: c.n, Max: c.picture.Pooling == spectral.PoolMax, IQ: first.IQ, Center: first.Center,
	}
	if !cfg.Start.IsZero() {
		cfg.Start = cfg.Start.Add(clock.Seconds(first.From))
	}
	last := first
	for _, e := range entries {
		if end := offset(cfg, e) + e.Length; end > cfg.Duration {
			cfg.Duration, last = end, e
		}
		cfg.Rate, cfg.Channels = max(cfg.Rate, e.Rate), max(cfg.Channels, e.Channels)
	}
	if cfg.IQ {
		cfg.Channels = max(1, cfg.Channels/2)
	}
	line, err := survey.NewTimeline(dev, cfg)
	if cycle := dutyCycle(entries); err == nil && c.resolution == 0 && cycle > line.Config().Resolution && cfg.Duration >= 100*cycle {
		cfg.Resolution = cycle // else the pauses would stripe the picture
		line, err = survey.NewTimeline(dev, cfg)
	}
	if err != nil {
		return nil, info, fmt.Errorf("from %s to %s: %w (--resolution)", first.Name, last.Name, console.Plainly(err))
	}
	if _, _, err := c.span(line.Config()); err != nil {
		return nil, info, err
	}
	return line, info, nil
}

// dutyCycle returns the usual time from one start to the next if most recordings are followed by a pause, and else 0.
func dutyCycle(entries []clock.Entry) float64 {
	slices.SortFunc(entries, func(a, b clock.Entry) int { return a.Start.Compare(b.Start) })
	var cycles []float64
	for i, e := range entries[1:] {
		if cycle := e.Start.Sub(entries[i].Start).Seconds(); cycle > entries[i].Length+1 {
			cycles = append(cycles, math.Round(cycle))
		}
	}
	if slices.Sort(cycles); 2*len(cycles) < len(entries) {
		return 0
	}
	return cycles[len(cycles)/2]
}

// offset returns where the selected part of a recording lies on a timeline.
func offset(cfg survey.TimelineConfig, e clock.Entry) float64 {
	if cfg.Start.IsZero() {
		return 0
	}
	return max(0, e.Start.Add(clock.Seconds(e.From)).Sub(cfg.Start).Seconds())
}

func (c *timelineCommand) add(ctx context.Context, line *survey.Timeline, in *input.Input, e clock.Entry) error {
	cfg := line.Config()
	if e.IQ != cfg.IQ || e.Center != cfg.Center {
		return fmt.Errorf("it is not tuned like the first recording, to %s; make a timeline for each tuning", input.Hertz(cfg.Center))
	}
	sig, err := in.IQSignals()
	if err != nil {
		return err
	}
	streams := make([]*survey.TimelineStream, sig.Count)
	for i := range streams {
		if streams[i], err = line.NewStream(survey.Track{Offset: offset(cfg, e), Rate: in.Rate, Channel: i}); err != nil {
			return err
		}
	}
	routes := loop.Each(sig, func(i int) loop.Route { return loop.Into(streams[i].Push, streams[i].Flush) })
	return loop.Run(ctx, in.Blocks(ctx, 0), routes, nil)
}
