package kernels_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral"
)

// These tests are quick unless SPECTRO_STRESS is "full".
var fullStress = os.Getenv("SPECTRO_STRESS") == "full"

func quickOrFull(quick, full int) int {
	if fullStress {
		return full
	}
	return quick
}

// inGoroutines calls f on count goroutines, while another collects garbage without pause.
func inGoroutines(t *testing.T, count int, f func(g int) error) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	var collector, workers sync.WaitGroup
	collector.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})
	for g := range count {
		workers.Go(func() {
			if err := f(g); err != nil {
				t.Errorf("goroutine %d: %v", g, err)
			}
		})
	}
	workers.Wait()
	stop()
	collector.Wait()
}

// sharedPlans are the plans that many goroutines use at once.
type sharedPlans struct {
	fft  *fft.Plan
	stft *spectral.STFT
}

func newSharedPlans(t *testing.T, dev *kernels.Device) (p sharedPlans) {
	t.Helper()
	var err error
	p.fft, err = fft.New(dev, 64)
	must(t, err)
	p.stft, err = spectral.NewSTFT(dev, spectral.STFTConfig{N: 64})
	must(t, err)
	return p
}

// onSlices returns the FFT of x and then its STFT.
func (p sharedPlans) onSlices(x []float32) ([]float32, error) {
	y := devtest.NaNs(len(x) + p.stft.OutputLen(len(x)))
	return y, errors.Join(p.fft.Forward(y[:len(x)], x), p.stft.Forward(y[len(x):], x))
}

// onBuffers is onSlices by way of the arena.
func (p sharedPlans) onBuffers(ctx context.Context, dev *kernels.Device, x []float32) ([]float32, error) {
	y := devtest.NaNs(len(x) + p.stft.OutputLen(len(x)))
	src, srcErr := dev.Upload(x)
	dst, dstErr := dev.Alloc(len(y))
	err := dev.Run(ctx, p.fft.ForwardOp(dst.Slice(0, len(x)), src), p.stft.ForwardOp(dst.Slice(len(x), len(y)), src))
	return y, errors.Join(srcErr, dstErr, err, dst.Read(y), src.Free(), dst.Free())
}

func TestStressSharedDeviceAndPlans(t *testing.T) {
	const goroutines = 32
	rounds, onCPU := quickOrFull(4, 200), newSharedPlans(t, nil)
	onNewDevices(t, kernels.Config{}, func(t *testing.T, dev *kernels.Device) {
		plans := newSharedPlans(t, dev)
		inGoroutines(t, goroutines, func(g int) error {
			// Each round keeps a buffer, so that the arena grows to 64 MiB under the others' runs.
			kept := make([]kernels.Buffer, rounds)
			for round := range rounds {
				x := devtest.Noise(g*rounds+round, 128*(1+(g+round)%9))
				want, wantErr := onCPU.onSlices(x)
				a, aErr := plans.onSlices(x)
				b, bErr := plans.onBuffers(t.Context(), dev, x)
				var keptErr error
				kept[round], keptErr = dev.Alloc(1 << 24 / goroutines / rounds)
				if err := errors.Join(wantErr, aErr, bErr, keptErr, kept[round].Slice(0, 128).Write(x[:128])); err != nil {
					return err
				}
				if e := max(devtest.RelErr(a, want), devtest.RelErr(b, want)); e > 5e-7 {
					return fmt.Errorf("round %d has an error of %.2g", round, e)
				}
			}
			for round, b := range kept {
				got := make([]float32, 128)
				if err := b.Slice(0, 128).Read(got); err != nil || !slices.Equal(got, devtest.Noise(g*rounds+round, 128)) {
					return errors.Join(err, fmt.Errorf("the buffer of round %d has changed", round))
				}
			}
			return nil
		})
	})
}

// Only two of these runs fit at once, so the others must wait for room rather than fail.
func TestStressRunsQueueForASmallArena(t *testing.T) {
	const n = 1 << 12
	dev := devtest.GPU(t, kernels.Config{ArenaLimit: 4 * 5 * n})
	dev.TuneTransfers(1024, 1024, 2, 4, 1024)
	inGoroutines(t, 16, func(g int) error {
		for round := range quickOrFull(3, 100) {
			x, y := devtest.Noise(g+16*round, n), devtest.NaNs(n)
			src := kernels.Wrap(x)
			if g%2 == 0 {
				src = kernels.Constant(x)
			}
			if err := dev.Run(t.Context(), kernels.Copy{Dst: kernels.Wrap(y), Src: src}); err != nil || !slices.Equal(x, y) {
				return errors.Join(err, errors.New("the copy differs"))
			}
		}
		return nil
	})
	must(t, alloc(t, dev, 5*n).Free())
}

// checkGrowth calls step count times. From the first tenth on, resident memory may
// grow by each bytes a step, and by slackMB for the allocators' noise.
func checkGrowth(t *testing.T, count int, each float64, step func(i int)) {
	t.Helper()
	const slackMB = 16
	goroutines, early := runtime.NumGoroutine(), 0.0
	for i := range count {
		if step(i); i == count/10 {
			early = residentMB(t)
		}
	}
	late := residentMB(t)
	t.Logf("%d steps; %.1f MB resident after a tenth, %.1f MB at the end", count, early, late)
	if most := slackMB + each*float64(count)/1e6; late-early > most {
		t.Errorf("resident memory grew from %.1f to %.1f MB; want at most %.1f more", early, late, most)
	}
	if now := runtime.NumGoroutine(); now > goroutines+1 { // the last may still be ending
		t.Errorf("%d goroutines became %d", goroutines, now)
	}
}

func TestStressManyRuns(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	count, x := quickOrFull(500, 100_000), []float32{0}
	p, err := dev.Compile(adder(kernels.Wrap(x), 1))
	must(t, err)
	checkGrowth(t, count, 0, func(i int) {
		if must(t, p.Run(t.Context())); x[0] != float32(i+1) {
			t.Fatalf("run %d gave %v", i, x[0])
		}
	})
	if state := dev.GPUState(); state.Used != 0 || state.Pipelines != 1 {
		t.Errorf("the device holds %+v", state)
	}
}

func TestStressOpenAndClose(t *testing.T) {
	// Drivers keep a little of each device.
	checkGrowth(t, quickOrFull(4, 100), 2e6, func(int) {
		dev := devtest.GPU(t, kernels.Config{})
		stillWorks(t, dev)
		must(t, dev.Close())
	})
}

// interrupted streams copies on several goroutines, calls interrupt once they
// are under way, and requires each to end in the error want.
func interrupted(ctx context.Context, t *testing.T, dev *kernels.Device, round int, want error, interrupt func()) {
	t.Helper()
	dev.TuneTransfers(1024, 1024, 2, 4, 100)
	inGoroutines(t, 4, func(g int) error {
		x, y := devtest.Noise(g, 10000), make([]float32, 10000)
		for i := 0; ; i++ {
			if g == 0 && i == 1 {
				time.AfterFunc(time.Duration(round%20)*100*time.Microsecond, interrupt)
			}
			clear(y) // the race detector objects if the last stream still writes it
			switch err := dev.Stream(ctx, copies(y, x, 500+1000*g)); {
			case errors.Is(err, want):
				clear(y)
				return nil
			case err != nil || !slices.Equal(x, y):
				return errors.Join(err, errors.New("the copy differs"))
			}
		}
	})
}

func TestStressCancelMidRun(t *testing.T) {
	onNewDevices(t, kernels.Config{}, func(t *testing.T, dev *kernels.Device) {
		for round := range quickOrFull(4, 200) {
			ctx, cancel := context.WithCancel(t.Context())
			interrupted(ctx, t, dev, round, context.Canceled, cancel)
			stillWorks(t, dev)
		}
		if dev.Info().Backend == kernels.GPU && dev.GPUState().Used != 0 {
			t.Errorf("the device holds %+v", dev.GPUState())
		}
	})
}

func TestStressCloseMidRun(t *testing.T) {
	for round := range quickOrFull(2, 20) {
		onNewDevices(t, kernels.Config{}, func(t *testing.T, dev *kernels.Device) {
			interrupted(t.Context(), t, dev, round, kernels.ErrClosed, func() { _ = dev.Close() })
		})
	}
}

// slowCounter adds 1 to its first float32, after much arithmetic that cannot be left out.
const slowCounter = `
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var x = id.x + 1u;
    for (var i = 0u; i < p.arg; i++) {
        x ^= x << 13u;
        x ^= x >> 17u;
        x ^= x << 5u;
    }
    // A xorshift generator never reaches 0.
    if id.x == 0u || x == 0u { data_set(0u, data_at(0u) + 1.0); }
}`

func slowOp(dev *kernels.Device, data kernels.Buffer) kernels.Op {
	op := kernels.RawKernel{Source: slowCounter, Groups: 1 << 14, Arg: 30000, Data: data}
	if dev.Info().Software {
		op.Groups = 16
	}
	return op
}

// The binding's own wait gives up after 5 s and hands back stale data.
func TestStressLongJob(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	x := kernels.Wrap([]float32{0})
	op := slowOp(dev, x)
	devtest.Run(t, dev, op)
	enough, passes := time.Duration(quickOrFull(200, 6000))*time.Millisecond, 1
	for {
		must(t, x.Write([]float32{0}))
		start := time.Now()
		devtest.Run(t, dev, slices.Repeat([]kernels.Op{op}, passes)...)
		took := time.Since(start)
		holds(t, x, []float32{float32(passes)})
		if took > enough {
			t.Logf("one submit of %d passes took %.1f s", passes, took.Seconds())
			break
		}
		passes = min(64*passes, int(1.2*float64(passes)*float64(enough)/float64(took))+1)
	}

	// Abandon the same job, and close the device while the GPU is still at it.
	ctx, cancel := context.WithTimeout(t.Context(), enough/100)
	defer cancel()
	wantError(t, dev.Run(ctx, slices.Repeat([]kernels.Op{op}, passes)...), context.DeadlineExceeded, "")
	must(t, dev.Close())
	holds(t, x, []float32{float32(passes)})
}

// A software adapter's submit waits inside the driver for the one before it.
func TestDeadlineHoldsBehindAnotherRun(t *testing.T) {
	dev, other := devtest.GPU(t, kernels.Config{}), devtest.GPU(t, kernels.Config{})
	op := slowOp(dev, kernels.Wrap([]float32{0}))
	devtest.Run(t, dev, op)
	stillWorks(t, dev)
	stillWorks(t, other)
	start := time.Now()
	devtest.Run(t, dev, op)
	long := slices.Repeat([]kernels.Op{op}, 1+int(time.Duration(quickOrFull(1, 5))*time.Second/time.Since(start)))

	// One run keeps the GPU busy, and a second waits to submit.
	before, ended := dev.GPUState().Submits, make(chan error, 2)
	for i, ops := range [][]kernels.Op{long, {slowOp(dev, kernels.Wrap([]float32{0}))}} {
		go func() { ended <- dev.Run(t.Context(), ops...) }()
		for dev.GPUState().Submits <= before+i {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(10 * time.Millisecond)
	}
	for _, d := range []*kernels.Device{dev, other} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		err := d.Run(ctx, kernels.Copy{Dst: kernels.Wrap(make([]float32, 100)), Src: kernels.Wrap(make([]float32, 100))})
		if cancel(); d == dev || err != nil {
			wantError(t, err, context.DeadlineExceeded, "")
		}
	}
	if len(ended) > 0 {
		t.Error("the runs with deadlines outlasted the long one")
	}
	must(t, <-ended)
	must(t, <-ended)
}
