package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/spectro/spectro/cmd/spectro/internal/console"
	"github.com/spectro/spectro/cmd/spectro/internal/device"
	"github.com/spectro/spectro/cmd/spectro/internal/flags"
	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/cmd/spectro/internal/output"
	"github.com/spectro/spectro/kernels"
)

const maxJobs = 1024

// An Env is what the commands of one run share.
type Env struct {
	*console.Console
	Outputs *output.Set
	Device  *device.Choice
}

// An Estimate gives the work in one recording, for choosing the device. Nil stands for work that only the CPU does.
type Estimate func(in *input.Input) device.Work

// A Batch opens the same part of many recordings.
type Batch struct {
	Env
	Selection input.Selection
	MostJobs  int // bounds the default of --jobs, unless 0

	jobs  int
	shard shard
	slots chan struct{} // holds a token for each file that is at work; nil for a single file
}

// NewBatch adds the flags for selecting audio.
func NewBatch(env Env, cmd *cobra.Command) *Batch {
	b := &Batch{Env: env}
	b.Selection.AddFlags(cmd)
	return b
}

// AddManyFlags adds --jobs and --shard.
func (b *Batch) AddManyFlags(cmd *cobra.Command) {
	flags.Count(cmd, &b.jobs, "jobs", 1, maxJobs, "files to work on at once (default one a processor)")
	flags.Value(cmd, &b.shard, "shard", "K/N", parseShard, "do only part K of N, counted from 1, of the files")
	flags.Group(cmd, flags.ManyFiles, "jobs", "shard")
}

// Find returns the recordings that args name, of all shards.
func (b *Batch) Find(args []string) []input.Recording {
	found, _ := b.Selection.Find(b.Console, args, "")
	return found
}

// Shard returns which part of how many this run does, or zeros without --shard.
func (b *Batch) Shard() (part, parts int) { return int(b.shard.k), int(b.shard.n) }

// Holds reports whether a recording is this shard's. A folder that gave none is every shard's to report.
func (b *Batch) Holds(r input.Recording) bool { return r.Err != nil || b.shard.holds(r.Rel) }

// ErrSomeFailed ends a run in which files were reported as bad, and the rest went on.
var ErrSomeFailed = errors.New("files failed")

// A Measure makes something of one recording.
type Measure[R any] func(ctx context.Context, in *input.Input, dev *kernels.Device) (R, error)

// Collect measures this shard's recordings, several at once, and calls emit with
// the results of those that succeed, in their order and one at a time.
func Collect[R any](ctx context.Context, b *Batch, found []input.Recording, estimate Estimate, measure Measure[R], emit func(R) error) error {
	found = slices.DeleteFunc(slices.Clone(found), func(r input.Recording) bool { return !b.Holds(r) })
	results := make([]*R, len(found))
	return b.each(ctx, found, estimate, func(i int, in *input.Input, dev *kernels.Device) error {
		r, err := measure(ctx, in, dev)
		if err == nil {
			results[i] = &r
		}
		return err
	}, func(i int) error {
		r := results[i]
		if results[i] = nil; r == nil {
			return nil
		}
		return emit(*r)
	})
}

// Combine makes one output, where d says, from the results of all the recordings
// that args name. If some fail, it is still made from the others.
func Combine[R any](ctx context.Context, b *Batch, d *output.Destination, args []string, estimate Estimate, measure Measure[R], write func(*output.Output, []R) error) error {
	found := b.Find(args)
	t, err := b.Outputs.Target(d, append(input.Paths(found), args[len(args)-1])...)
	if err != nil {
		return err
	}
	var results []R
	err = Collect(ctx, b, found, estimate, measure, func(r R) error {
		results = append(results, r)
		return nil
	})
	if len(results) == 0 || err != nil && !errors.Is(err, ErrSomeFailed) {
		return err
	}
	return cmp.Or(console.Plainly(b.Outputs.Write(t, func(out *output.Output) error { return write(out, results) })), err)
}

// each opens the recordings and calls do for them, for several at once. A failure is
// reported and the rest go on. Then done, unless nil, is called for each index in order.
func (b *Batch) each(ctx context.Context, found []input.Recording, estimate Estimate, do func(int, *input.Input, *kernels.Device) error, done func(int) error) error {
	var chosen sync.Once
	var dev *kernels.Device
	var noDevice error
	attempt := func(i int) error {
		in, err := found[i].Open(b.Console, b.Selection)
		if err != nil {
			return err
		}
		defer in.Close()
		if estimate != nil {
			chosen.Do(func() { dev, noDevice = b.Device.Open(b.total(found, in, estimate)) })
		}
		if noDevice != nil {
			return noDevice
		}
		if err = do(i, in, dev); console.IsFatal(err) {
			return err // it is about no file in particular
		}
		return console.About(in.Name, err)
	}
	order := sequencer{finished: make([]bool, len(found)), done: done}
	if len(found) == 1 {
		return cmp.Or(attempt(0), order.finish(0))
	}
	bar := b.StartProgress(int64(len(found)))
	defer bar.Finish()
	var failed atomic.Int64
	g, running := errgroup.WithContext(ctx)
	b.slots = make(chan struct{}, cmp.Or(b.jobs, min(runtime.GOMAXPROCS(0), cmp.Or(b.MostJobs, maxJobs))))
	g.SetLimit(cmp.Or(b.jobs, cap(b.slots)+idleJobs))
	for i := 0; i < len(found) && running.Err() == nil; i++ {
		started := make(chan struct{}) // so that files start in order
		g.Go(func() error {
			b.slots <- struct{}{}
			defer func() { <-b.slots }()
			close(started)
			defer bar.Add(1)
			if err := attempt(i); console.IsFatal(err) || console.IsUsage(err) || ctx.Err() != nil {
				return err
			} else if err != nil {
				failed.Add(1)
				b.Report(err)
			}
			return order.finish(i)
		})
		<-started
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if failed.Load() > 0 {
		return fmt.Errorf("%d of %d %w", failed.Load(), len(found), ErrSomeFailed)
	}
	return ctx.Err()
}

// idleJobs is how many files may be open, besides those at work, unless --jobs is given.
const idleJobs = 64

// Idle calls wait, in which a job waits for the device, and lets another file start meanwhile.
func (b *Batch) Idle(wait func()) {
	if b.slots != nil {
		<-b.slots
		defer func() { b.slots <- struct{}{} }()
	}
	wait()
}

// A sequencer calls done for indices in order, whatever order they finish in.
type sequencer struct {
	mu       sync.Mutex
	finished []bool
	next     int
	done     func(i int) error
	err      error
}

func (s *sequencer) finish(i int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.finished[i] = true; s.done != nil && s.err == nil && s.next < len(s.finished) && s.finished[s.next]; s.next++ {
		s.err = s.done(s.next)
	}
	return s.err
}

// total estimates the work of all recordings from the open one and a sample of the others' headers.
func (b *Batch) total(found []input.Recording, open *input.Input, estimate Estimate) device.Work {
	const sample = 16
	sum := estimate(open)
	for i := 0; i < len(found) && len(found) > 1; i += 1 + len(found)/sample {
		// Opening a pipe would use up its header.
		if stat := input.Stat(found[i].Path); stat == nil || !stat.Mode().IsRegular() || found[i].Path == open.Name {
			continue
		}
		in, err := found[i].Open(b.Console, b.Selection)
		if err != nil {
			continue // its own job reports it
		}
		sum = sum.Plus(estimate(in))
		in.Close()
	}
	return sum.Over(len(found))
}
