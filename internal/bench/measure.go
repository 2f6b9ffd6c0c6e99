package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/spectro/spectro/kernels"
)

// A case is warmed up and then timed in rounds, each of as many runs as fill
// roundTime and one wait. peers/gpu.py does the same.
const (
	rounds     = 5
	roundTime  = 20 * time.Millisecond
	maxRepeats = 50

	// gpuWarmUp brings a GPU up to speed, and coldWarmUp one that has idled for gpuCooling.
	// After seconds spent mostly compiling, an H100 or H200 runs every kernel 3 to 5 times slower.
	gpuWarmUp  = 100 * time.Millisecond
	coldWarmUp = 400 * time.Millisecond
	gpuCooling = time.Second
)

// Run measures the cases on dev and reports each as it ends. A case that fails
// is reported as such and does not stop the others, but makes Run return an
// error. One that the device has no room or kernel for is reported as skipped.
func Run(ctx context.Context, dev *kernels.Device, cases []Case, report func(Result) error) error {
	name, shrink := describe(dev.Info())
	rng := rand.New(rand.NewPCG(1, 1))
	noise := make([]float32, max(2, 1<<23/shrink))
	for i := range noise {
		noise[i] = 2*rng.Float32() - 1
	}
	block, err := dev.Upload(noise)
	if err != nil {
		return err
	}
	defer func() { _ = block.Free() }() // it cannot have been freed already

	failed := 0
	var lastTimed time.Time
	for _, c := range cases {
		e := &Env{Dev: dev, ctx: ctx, shrink: shrink, noise: noise, block: block, lastTimed: &lastTimed,
			rng: rand.New(rand.NewPCG(2, 2))}
		if c.Full {
			e.shrink = 1
		}
		r := Result{Name: c.Name, Group: c.group, Device: name}
		err := measure(e, c, &r)
		switch err = cmp.Or(e.release(), err); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, kernels.ErrArenaFull), errors.Is(err, errors.ErrUnsupported):
			r.Skipped = err.Error()
		case err != nil:
			r.Failure = err.Error()
			failed++
		}
		if err := report(r); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("bench: %d of %d cases failed", failed, len(cases))
	}
	return nil
}

// fullArena is the bytes that the largest case needs at its stated size.
const fullArena = 7 << 28

// describe returns the device's name, and what Env.Fit divides by on it.
func describe(info kernels.Info) (name string, shrink int) {
	name, shrink = fmt.Sprintf("%s (%s)", info.Name, info.API), 1
	if info.Backend == kernels.CPU {
		name, shrink = fmt.Sprintf("CPU (%s, threads: %d)", info.Name, info.Threads), 64
	} else if info.Software {
		shrink = 512
	}
	for fullArena/shrink > info.BufferLimit {
		shrink *= 2
	}
	return name, shrink
}

func measure(e *Env, c Case, r *Result) error {
	w, err := c.Setup(e)
	if err = cmp.Or(e.err, err); err != nil {
		return err
	}
	r.Params, r.Bytes, r.Flops = w.Params, w.Bytes, w.Flops

	if w.Once {
		start := time.Now()
		if err = w.Run(e.ctx); err == nil {
			r.Millis = 1e3 * time.Since(start).Seconds()
		}
		return err
	}
	single, err := timeRounds(e, w, 1, 1, 0)
	if err != nil {
		return err
	}
	repeats := int(min(max(roundTime/max(single, 1), 1), maxRepeats))
	var warmUp time.Duration
	if e.Dev.Info().Backend == kernels.GPU {
		if warmUp = gpuWarmUp; time.Since(*e.lastTimed) > gpuCooling {
			warmUp = coldWarmUp
		}
	}
	median, err := timeRounds(e, w, repeats, rounds, warmUp)
	*e.lastTimed = time.Now()
	if err != nil {
		return err
	}

	var relErr float64
	if w.Error != nil {
		if relErr, err = w.Error(); err != nil {
			return err
		}
	}
	// Far above any rounding error: the time of a wrong answer means nothing.
	if math.IsNaN(relErr) || relErr > 1e-3 {
		return fmt.Errorf("the result is wrong: its relative error is %.2g", relErr)
	}
	r.Millis, r.Error = 1e3*median.Seconds()/float64(repeats), relErr
	return nil
}

// timeRounds returns the median time of count rounds, after as many as fill
// warmUp and at least one.
func timeRounds(e *Env, w Work, repeats, count int, warmUp time.Duration) (time.Duration, error) {
	round := func(ctx context.Context) error {
		for range repeats {
			if err := w.Run(ctx); err != nil {
				return err
			}
		}
		return nil
	}
	if w.Run == nil {
		program, err := e.Dev.Compile(slices.Repeat([]kernels.Op{w.Op}, repeats)...)
		if err != nil {
			return 0, err
		}
		round = program.Run
	}
	for start, warm := time.Now(), false; !warm; warm = time.Since(start) >= warmUp {
		if err := round(e.ctx); err != nil {
			return 0, err
		}
	}
	times := make([]time.Duration, count)
	for i := range times {
		start := time.Now()
		if err := round(e.ctx); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[count/2], nil
}
