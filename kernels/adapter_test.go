package kernels_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestAdapterIsAnIndexOrPartOfAName(t *testing.T) {
	best := devtest.SharedGPU(t).Info()
	for _, name := range []string{strconv.Itoa(best.Index), " " + strings.ToUpper(best.Name[:5])} {
		if got := devtest.Open(t, kernels.Config{Adapter: name}).Info(); got.Name != best.Name {
			t.Errorf("%q opens %+v; want %+v", name, got, best)
		}
	}
	for _, name := range []string{"99", "-1", "no such card", " "} {
		_, err := kernels.Open(kernels.Config{Adapter: name})
		wantError(t, err, kernels.ErrNoGPU, "0 (")
	}
	_, err := kernels.Open(kernels.Config{Backend: kernels.CPU, Adapter: "0"})
	wantError(t, err, nil, "the back end is the CPU")
}

func TestAutoKeepsOffHiddenCards(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	if info := devtest.Open(t, kernels.Config{}).Info(); strings.Contains(info.Name, "NVIDIA") {
		t.Errorf("Auto chose %+v", info)
	}
	stillWorks(t, devtest.GPU(t, kernels.Config{}))
}

func TestAutoDistrustsAGPUThatFailsItsCheck(t *testing.T) {
	devtest.SharedGPU(t)
	for source, phrase := range map[string]string{
		"not WGSL": "does not compile",
		"@compute @workgroup_size(1) fn main() { data_set(0u, 2.0); }": "differs from the CPU's",
	} {
		_, err := kernels.OpenProbing(kernels.Config{Adapter: "0"}, 1, func(dst kernels.Buffer) kernels.Op {
			return kernels.RawKernel{Source: source, Groups: 1, Data: dst}
		})
		wantError(t, err, kernels.ErrNoGPU, phrase)
	}
}

func TestAutoRunsOnTheCPUWhatTheGPUCannotCompile(t *testing.T) {
	dev := devtest.Open(t, kernels.Config{Adapter: "0"})
	x, y := devtest.Noise(1, 8), make([]float32, 8)
	want := slices.Concat(x[:2], []float32{1, 1, 1}, x[5:]) // a RawKernel writes ones on the CPU
	b := devtest.Poisoned(t, dev, 8)
	ops := []kernels.Op{
		kernels.Copy{Dst: b, Src: kernels.Wrap(x)},
		kernels.RawKernel{Source: "not WGSL", Groups: 1, Data: b.Slice(2, 5)},
		kernels.Copy{Dst: kernels.Wrap(y), Src: b},
	}
	p, err := dev.Compile(ops...)
	must(t, err)
	for _, run := range []func() error{
		func() error { return dev.Run(t.Context(), ops...) },
		func() error { return dev.Stream(t.Context(), slices.Values(ops)) },
		func() error { return p.Run(t.Context()) },
	} {
		clear(y)
		must(t, b.Write(y))
		must(t, run())
		holds(t, b, want)
		holds(t, kernels.Wrap(y), want)
	}
	wantError(t, devtest.SharedGPU(t).Run(t.Context(), kernels.RawKernel{Source: "not WGSL", Groups: 1, Data: kernels.Wrap(y)}), nil, "does not compile")
}
