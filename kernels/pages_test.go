package kernels_test

import (
	"testing"
	"time"

	"github.com/spectro/spectro/fft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// At full length a hardware GPU holds 16 GiB. Otherwise it is half as much again as Mesa can bind.
func TestStressMoreThanABindingIsResident(t *testing.T) {
	const n, rowLen = 64, 2 * 64
	dev := devtest.GPU(t, kernels.Config{})
	count, floats := 3, 1<<24
	if fullStress && !dev.Info().Software {
		count, floats = 16, 1<<28
	}
	plan, err := fft.New(dev, n)
	must(t, err)
	onCPU, err := fft.New(nil, n)
	must(t, err)

	buffers := make([]kernels.Buffer, count)
	ends := func(b kernels.Buffer) []kernels.Buffer {
		return []kernels.Buffer{b.Slice(0, rowLen), b.Slice(floats-rowLen, floats)}
	}
	var transforms kernels.Sequence
	for i := range buffers {
		buffers[i] = alloc(t, dev, floats)
		for j, row := range ends(buffers[i]) {
			must(t, row.Write(devtest.Noise(2*i+j, rowLen)))
		}
		transforms = append(transforms, plan.ForwardOp(buffers[i], buffers[i]))
	}
	start := time.Now()
	devtest.Run(t, dev, transforms)
	t.Logf("%d MiB resident, transformed in place in %v", 4*dev.GPUState().Used>>20, time.Since(start))
	for i, b := range buffers {
		for j, row := range ends(b) {
			want := devtest.Noise(2*i+j, rowLen)
			must(t, onCPU.Forward(want, want))
			if e := devtest.RelErr(devtest.Read(t, row), want); e > 5e-7 {
				t.Errorf("buffer %d has an error of %.2g", i, e)
			}
		}
		must(t, b.Free())
	}
	if state := dev.GPUState(); state.PageLen >= floats {
		t.Errorf("with all of them freed the device holds %+v", state)
	}
	_, err = dev.Alloc(dev.Info().BufferLimit/4 + 1)
	wantError(t, err, kernels.ErrArenaFull, "one buffer")
}

func TestPagesThatRunsLeaveEmptyAreReusedAndThenGo(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	x, y := devtest.Noise(1, 3<<20), make([]float32, 3<<20)
	copyOf := func(n int) { devtest.Run(t, dev, kernels.Copy{Dst: kernels.Wrap(y[:n]), Src: kernels.Wrap(x[:n])}) }
	for _, n := range []int{100, 5 << 18, 2 << 20, 3 << 20, 2 << 20} {
		copyOf(n)
	}
	holds(t, kernels.Wrap(y), x)
	if state := dev.GPUState(); state.PageLen > 2*len(x)+1<<22 {
		t.Errorf("outgrown pages pile up: %+v", state)
	}
	for deadline := time.Now().Add(time.Minute); dev.GPUState().PageLen > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the idle device holds %+v", dev.GPUState())
		}
	}
	stillWorks(t, dev)
}

func TestCallsOnSlicesFitTheRoomThatIsFree(t *testing.T) {
	const limit = 1 << 20 // float32s
	onNewDevices(t, kernels.Config{ArenaLimit: 4 * limit}, func(t *testing.T, dev *kernels.Device) {
		plans, x := newSharedPlans(t, dev), devtest.Noise(1, limit/4)
		grid, err := fft.NewRealND(dev, []int{8, 14}) // its inverse needs scratch
		must(t, err)
		alloc(t, dev, limit/16*15) // after planning

		got, err := plans.onSlices(x)
		must(t, err)
		want, err := newSharedPlans(t, nil).onSlices(x)
		must(t, err)
		if e := devtest.RelErr(got, want); e > 5e-7 {
			t.Errorf("the error is %.2g", e)
		}
		x = x[:len(x)-len(x)%(8*14)]
		spectra, back := make([]float32, grid.OutputLen(len(x))), make([]float32, len(x))
		must(t, grid.Forward(spectra, x))
		must(t, grid.Inverse(back, spectra))
		if e := devtest.RelErr(back, x); e > 5e-7 {
			t.Errorf("the round trip's error is %.2g", e)
		}
	})
}

func TestTempsRespectTheLimitOnTheCPU(t *testing.T) {
	const n = 1 << 12
	dev := devtest.Open(t, kernels.Config{Backend: kernels.CPU, ArenaLimit: 4 * 3 * n})
	x := devtest.Noise(1, n)
	through := func(y []float32) error {
		a, b, c := kernels.Temp(n), kernels.Temp(n), kernels.Temp(n) // two at a time
		return dev.Run(t.Context(), kernels.Copy{Dst: a, Src: kernels.Wrap(x)}, kernels.Copy{Dst: b, Src: a},
			kernels.Copy{Dst: c, Src: b}, kernels.Copy{Dst: kernels.Wrap(y), Src: c})
	}
	alloc(t, dev, n)
	inGoroutines(t, 8, func(int) error { return through(make([]float32, n)) }) // they take turns
	extra, y := alloc(t, dev, 1), make([]float32, n)
	wantError(t, through(y), kernels.ErrArenaFull, "limit")
	must(t, extra.Free())
	must(t, through(y))
	holds(t, kernels.Wrap(y), x)
}

func TestUnwrittenPartsOfATempAreZeros(t *testing.T) {
	const n = 1003
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		x := devtest.Noise(1, n)
		src := kernels.Wrap(x)
		for _, written := range [][][2]int{{{0, 500}}, {{1, n}}, {{0, n - 1}}, {{600, n}, {0, 599}}, {{500, n}, {0, 500}}} {
			got, want := devtest.NaNs(n), make([]float32, n)
			// The first Temp's room is free for the second to take.
			dirty, temp := kernels.Temp(n), kernels.Temp(n)
			ops := kernels.Sequence{kernels.Copy{Dst: dirty, Src: src}, kernels.Copy{Dst: kernels.Wrap(got), Src: dirty}}
			for _, w := range written {
				copy(want[w[0]:w[1]], x[w[0]:])
				ops = append(ops, kernels.Copy{Dst: temp.Slice(w[0], w[1]), Src: src.Slice(w[0], w[1])})
			}
			devtest.Run(t, dev, ops, kernels.Copy{Dst: kernels.Wrap(got), Src: temp})
			holds(t, kernels.Wrap(got), want)
		}
	})
}
