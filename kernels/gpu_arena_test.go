package kernels_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestFullArenaRecovers(t *testing.T) {
	const n, count = 1 << 12, 16
	onNewDevices(t, kernels.Config{ArenaLimit: 4 * n * count}, func(t *testing.T, dev *kernels.Device) {
		var buffers [count]kernels.Buffer
		for i := range buffers {
			buffers[i] = alloc(t, dev, n)
			must(t, buffers[i].Write(devtest.Noise(i, n)))
		}
		_, err := dev.Alloc(1)
		wantError(t, err, kernels.ErrArenaFull, fmt.Sprint(4*n*count))
		if dev.Info().Backend == kernels.GPU {
			wantError(t, dev.Run(t.Context(), kernels.Copy{Dst: kernels.Temp(n), Src: buffers[0]}), kernels.ErrArenaFull, "")
		}
		for _, i := range []int{4, 6, 5} {
			must(t, buffers[i].Free())
		}
		joined := alloc(t, dev, 3*n)
		holds(t, joined, make([]float32, 3*n))
		holds(t, buffers[3], devtest.Noise(3, n))
		holds(t, buffers[7], devtest.Noise(7, n))
		must(t, joined.Free())
		stillWorks(t, dev)
	})
}

func TestArenaGrowsUnderLiveBuffersAndPrograms(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	x, y := devtest.Noise(1, 1000), make([]float32, 1000)
	b, err := dev.Upload(x)
	must(t, err)
	p, err := dev.Compile(kernels.Copy{Dst: kernels.Wrap(y), Src: b})
	must(t, err)
	for range 3 {
		before := dev.GPUState().PageLen
		alloc(t, dev, before)
		if after := dev.GPUState().PageLen; after <= before {
			t.Fatalf("the arena went from %d to %d", before, after)
		}
		clear(y)
		must(t, p.Run(t.Context()))
		holds(t, kernels.Wrap(y), x)
	}
}

func TestLargestBufferCanBeUsed(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	n, x := dev.Info().BufferLimit/4, devtest.Noise(1, 64)
	b := alloc(t, dev, n)
	must(t, b.Slice(0, 64).Write(x))
	devtest.Run(t, dev, kernels.Copy{Dst: b.Slice(n-64, n), Src: b.Slice(0, 64)})
	holds(t, b.Slice(n-64, n), x)
}

func TestTempsShareRoomAndGiveItBack(t *testing.T) {
	const n = 1 << 12
	dev := devtest.GPU(t, kernels.Config{ArenaLimit: 4 * 4 * n})
	x, y := devtest.Noise(1, n), make([]float32, n)
	var chain kernels.Sequence
	last := kernels.Wrap(x)
	for range 20 {
		next := kernels.Temp(n)
		chain, last = append(chain, kernels.Copy{Dst: next, Src: last}), next
	}
	devtest.Run(t, dev, chain, kernels.Copy{Dst: kernels.Wrap(y), Src: last})
	holds(t, kernels.Wrap(y), x)
	if state := dev.GPUState(); state.Used != 0 || state.Submits != 1 {
		t.Errorf("after one run the device holds %+v", state)
	}
	_, err := dev.Compile(kernels.Copy{Dst: kernels.Temp(3 * n), Src: kernels.Temp(3 * n)})
	wantError(t, err, kernels.ErrArenaFull, "at once")
}

func TestConstantsStayUntilTheRoomIsNeeded(t *testing.T) {
	const n = 1 << 12
	dev := devtest.GPU(t, kernels.Config{ArenaLimit: 4 * 4 * n})
	dst := alloc(t, dev, n)
	constants := make([]kernels.Buffer, 6)
	for i := range constants {
		constants[i] = kernels.Constant(devtest.Noise(i, n))
	}
	for step, i := range []int{0, 0, 1, 2, 3, 4, 5, 0} {
		devtest.Run(t, dev, kernels.Copy{Dst: dst, Src: constants[i]})
		holds(t, dst, devtest.Noise(i, n))
		if got, want := dev.GPUState().Constants, min(max(step, 1), 3); got != want {
			t.Errorf("after run %d, %d constants are resident; want %d", step, got, want)
		}
	}
	alloc(t, dev, 3*n)
}

// adder returns a kernel that adds k to its first float32.
func adder(data kernels.Buffer, k int) kernels.Op {
	return kernels.RawKernel{Data: data, Groups: 1, Source: fmt.Sprintf(`
		@compute @workgroup_size(1) fn main() { data_set(0u, data_at(0u) + %d.0); }`, k)}
}

func TestProgramIsOneSubmitOfCachedPipelines(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	x := kernels.Wrap([]float32{0})
	p, err := dev.Compile(slices.Repeat([]kernels.Op{adder(x, 1), adder(x, 2)}, 200)...)
	must(t, err)
	for range 3 {
		must(t, p.Run(t.Context()))
	}
	devtest.Run(t, dev, adder(x, 2))
	holds(t, x, []float32{3*200*3 + 2})
	if state := dev.GPUState(); state.Submits != 4 || state.Pipelines != 2 {
		t.Errorf("after 4 runs of 2 kernels the device holds %+v", state)
	}
}

func TestProgramWithMoreKernelsThanTheCacheHolds(t *testing.T) {
	dev := devtest.GPU(t, kernels.Config{})
	dev.LimitPipelines(2)
	x := kernels.Wrap([]float32{0})
	p, err := dev.Compile(adder(x, 1), adder(x, 2), adder(x, 3), adder(x, 4))
	must(t, err)
	must(t, p.Run(t.Context()))
	must(t, p.Run(t.Context()))
	holds(t, x, []float32{20})
	if got := dev.GPUState().Pipelines; got != 2 {
		t.Errorf("%d pipelines are cached", got)
	}
}
