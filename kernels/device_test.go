package kernels_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError requires an error that holds phrase, and is target unless that is nil.
func wantError(t *testing.T, err, target error, phrase string) {
	t.Helper()
	if err == nil || target != nil && !errors.Is(err, target) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got the error %v; want one with %q that is %v", err, phrase, target)
	}
}

// onNewDevices runs f on a device of its own for each back end.
func onNewDevices(t *testing.T, cfg kernels.Config, f func(t *testing.T, dev *kernels.Device)) {
	t.Helper()
	for _, cfg.Backend = range []kernels.Backend{kernels.CPU, kernels.GPU} {
		t.Run(cfg.Backend.String(), func(t *testing.T) { f(t, devtest.Open(t, cfg)) })
	}
}

func alloc(t testing.TB, dev *kernels.Device, n int) kernels.Buffer {
	t.Helper()
	b, err := dev.Alloc(n)
	must(t, err)
	return b
}

func holds(t *testing.T, b kernels.Buffer, want []float32) {
	t.Helper()
	if !slices.Equal(devtest.Read(t, b), want) {
		t.Errorf("a buffer of %d float32s holds the wrong values", b.Len())
	}
}

// stillWorks checks that dev can allocate, run and read back.
func stillWorks(t *testing.T, dev *kernels.Device) {
	t.Helper()
	x := devtest.Noise(1, 100)
	b := alloc(t, dev, len(x))
	devtest.Run(t, dev, kernels.Copy{Dst: b, Src: kernels.Wrap(x)})
	holds(t, b, x)
	must(t, b.Free())
}

func TestOpenRefusesBadConfigs(t *testing.T) {
	for phrase, cfg := range map[string]kernels.Config{
		"back end 7": {Backend: 7}, "Threads is -1": {Threads: -1}, "ArenaLimit is -1": {ArenaLimit: -1},
	} {
		_, err := kernels.Open(cfg)
		wantError(t, err, nil, phrase)
	}
}

func TestAutoNeverTakesASoftwareAdapter(t *testing.T) {
	if info := devtest.Open(t, kernels.Config{}).Info(); info.Software {
		t.Errorf("Auto chose %+v", info)
	}
}

func TestDefaultLimits(t *testing.T) {
	if info := devtest.GPU(t, kernels.Config{DefaultLimits: true}).Info(); info.WorkgroupBytes != 16<<10 || info.Invocations != 256 {
		t.Errorf("the device is %+v", info)
	}
}

func TestNilDeviceIsTheCPU(t *testing.T) {
	var dev *kernels.Device
	must(t, dev.Close())
	stillWorks(t, dev)
	if dev.Info() != devtest.Open(t, kernels.Config{Backend: kernels.CPU}).Info() || dev.Info().Backend != kernels.CPU {
		t.Errorf("the nil device is %+v", dev.Info())
	}
}

func TestBadOpsAreErrors(t *testing.T) {
	onNewDevices(t, kernels.Config{}, func(t *testing.T, dev *kernels.Device) {
		a, b, freed := alloc(t, dev, 8), alloc(t, dev, 8), alloc(t, dev, 8)
		must(t, freed.Free())
		foreign := alloc(t, devtest.Open(t, kernels.Config{Backend: dev.Info().Backend}), 8)
		x := make([]float32, 9)
		cycle := kernels.Sequence{nil}
		cycle[0] = cycle
		for _, c := range []struct {
			op     kernels.Op
			is     error
			phrase string
		}{
			{kernels.Copy{Dst: a, Src: b.Slice(0, 7)}, nil, "Dst holds 8 float32s and Src 7"},
			{kernels.Copy{Dst: a.Slice(1, 8), Src: a.Slice(0, 7)}, nil, "partly overlaps"},
			{kernels.Copy{Dst: kernels.Wrap(x[1:]), Src: kernels.Wrap(x[:8])}, nil, "partly overlaps"},
			{kernels.Copy{Dst: a, Src: freed}, kernels.ErrFreed, "Src"},
			{kernels.Copy{Dst: foreign, Src: b}, nil, "Dst belongs to another device"},
			{kernels.Copy{Dst: a}, nil, "Src: buffer is missing"},
			{kernels.Copy{Dst: kernels.Constant(x[:8]), Src: b}, nil, "cannot be written"},
			{kernels.Copy{Dst: a, Src: b.Slice(4, 12)}, nil, "Slice(4, 12)"},
			{kernels.Copy{Dst: a, Src: b.Slice(-1, 7).Slice(0, 0)}, nil, "Slice(-1, 7)"},
			{kernels.Copy{Dst: kernels.Temp(-1), Src: b}, nil, "Temp(-1)"},
			{kernels.Copy{Dst: kernels.Temp(math.MaxInt), Src: b}, kernels.ErrArenaFull, "Temp"},
			{nil, nil, "op 2 of 2 is nil"},
			{(*kernels.Copy)(nil), nil, "is nil"},
			{cycle, nil, "nested"},
			{kernels.Fail(context.DeadlineExceeded), context.DeadlineExceeded, ""},
			{kernels.Fail(nil), nil, "nil error"},
		} {
			good := kernels.Copy{Dst: b, Src: kernels.Constant(devtest.Noise(1, 8))}
			wantError(t, dev.Run(t.Context(), good, c.op), c.is, c.phrase)
			_, err := dev.Compile(good, c.op)
			wantError(t, err, c.is, c.phrase)
		}
		holds(t, b, make([]float32, 8)) // the good op never ran
		stillWorks(t, dev)
	})
}

func TestTempDoesNotOutliveItsRun(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		x, y, temp := devtest.Noise(1, 8), make([]float32, 8), kernels.Temp(8)
		fill, drain := kernels.Copy{Dst: temp, Src: kernels.Wrap(x)}, kernels.Copy{Dst: kernels.Wrap(y), Src: temp}
		program, err := dev.Compile(drain)
		must(t, err)
		must(t, dev.Run(t.Context(), fill))
		for _, err := range []error{
			dev.Run(t.Context(), drain),
			dev.Run(t.Context(), kernels.SiLU{Dst: temp, Src: temp}, drain),
			dev.Stream(t.Context(), slices.Values([]kernels.Op{fill, drain})),
			program.Run(t.Context()),
		} {
			wantError(t, err, nil, "Src is a Temp that no earlier op")
		}
		must(t, dev.Run(t.Context(), fill, drain))
		holds(t, kernels.Wrap(y), x)
	})
}

func TestBadBufferCallsAreErrors(t *testing.T) {
	onNewDevices(t, kernels.Config{}, func(t *testing.T, dev *kernels.Device) {
		b, x := alloc(t, dev, 8), make([]float32, 8)
		_, err := dev.Alloc(-1)
		wantError(t, err, nil, "Alloc(-1)")
		_, err = dev.Alloc(math.MaxInt)
		wantError(t, err, kernels.ErrArenaFull, "limit")
		wantError(t, b.Read(x[:7]), nil, "holds 7 float32s and the buffer 8")
		wantError(t, b.Write(nil), nil, "holds 0 float32s and the buffer 8")
		wantError(t, kernels.Buffer{}.Read(nil), nil, "missing")
		wantError(t, kernels.Temp(8).Read(x), nil, "only within a run")
		wantError(t, kernels.Constant(x).Write(x), nil, "cannot be written")
		wantError(t, b.Slice(0, 4).Free(), nil, "whole buffer")
		wantError(t, new(kernels.Program).Run(t.Context()), nil, "Compile")

		p, err := dev.Compile(kernels.Copy{Dst: kernels.Wrap(x), Src: b})
		must(t, err)
		must(t, b.Free())
		for _, err := range []error{b.Free(), b.Read(x), b.Slice(0, 8).Write(x), p.Run(t.Context())} {
			wantError(t, err, kernels.ErrFreed, "kernels: ")
		}
		stillWorks(t, dev)
	})
}

func TestClosedDevice(t *testing.T) {
	onNewDevices(t, kernels.Config{}, func(t *testing.T, dev *kernels.Device) {
		b, x := alloc(t, dev, 8), make([]float32, 8)
		op := kernels.Copy{Dst: kernels.Wrap(x), Src: b}
		p, err := dev.Compile(op)
		must(t, err)
		must(t, dev.Close())
		_, allocErr := dev.Alloc(1)
		_, uploadErr := dev.Upload(x)
		_, compileErr := dev.Compile(op)
		for _, err := range []error{
			allocErr, uploadErr, compileErr, b.Read(x), b.Write(x), p.Run(t.Context()), dev.Run(t.Context(), op),
			dev.Stream(t.Context(), slices.Values([]kernels.Op{op})), devtest.CPU.Run(t.Context(), op),
		} {
			wantError(t, err, kernels.ErrClosed, "kernels: ")
		}
		must(t, b.Free())
	})
}

func TestEmptyWork(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		b, err := dev.Upload(nil)
		must(t, err)
		devtest.Run(t, dev)
		devtest.Run(t, dev, kernels.Sequence{}, kernels.Copy{Dst: b, Src: kernels.Wrap(nil)}, kernels.Copy{Dst: b, Src: kernels.Constant(nil)})
		must(t, dev.Stream(t.Context(), nil))
		holds(t, b, nil)
		must(t, b.Free())
	})
}

func TestProgramCopiesOpsButNotBuffers(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		src, dst := make([]float32, 10), make([]float32, 10)
		op := &kernels.Copy{Dst: kernels.Wrap(dst), Src: kernels.Wrap(src)}
		p, err := dev.Compile(kernels.Sequence{op})
		must(t, err)
		*op = kernels.Copy{}
		for seed := range 3 {
			copy(src, devtest.Noise(seed, len(src)))
			must(t, p.Run(t.Context()))
			holds(t, kernels.Wrap(dst), src)
		}
		if !strings.Contains(strings.ToLower(p.String()), "copy") {
			t.Errorf("the program prints as %q", p)
		}
	})
}

// Overlapping wrapped slices must act as the same memory, and what no op writes must stay as it was.
func TestWrappedSlicesActAsGoMemory(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		x := devtest.Noise(1, 1000)
		want := slices.Clone(x)
		var ops []kernels.Op
		for _, m := range [][3]int{{101, 0, 50}, {300, 120, 77}, {10, 290, 100}, {900, 5, 99}, {500, 890, 30}} {
			dst, src, n := m[0], m[1], m[2]
			copy(want[dst:dst+n], want[src:src+n])
			ops = append(ops, kernels.Copy{Dst: kernels.Wrap(x[dst : dst+n]), Src: kernels.Wrap(x).Slice(src, src+n)})
		}
		devtest.Run(t, dev, ops...)
		holds(t, kernels.Wrap(x), want)
	})
}

// Starting a goroutine allocates, so this also shows that small calls stay on the caller.
func TestRunsOnOneThreadAllocateNothing(t *testing.T) {
	for threads, n := range map[int]int{1: 1 << 20, 8: 1 << 10} {
		x, scratch := kernels.Wrap(make([]float32, n)), kernels.Temp(n)
		p, err := devtest.Open(t, kernels.Config{Backend: kernels.CPU, Threads: threads}).Compile(
			kernels.Copy{Dst: scratch, Src: x}, kernels.Copy{Dst: x, Src: scratch})
		if err != nil {
			t.Fatal(err)
		}
		// The race detector makes sync.Pool forget at random, so take the best of several.
		least := 1.0
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, func() { err = p.Run(t.Context()) }))
		}
		if least > 0 || err != nil {
			t.Errorf("%d float32s on %d threads allocate; error %v", n, threads, err)
		}
	}
}
