package kernels_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func openThreads(t *testing.T, threads int) *kernels.Device {
	t.Helper()
	dev, err := kernels.Open(kernels.Config{Backend: kernels.CPU, Threads: threads})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dev.Close() })
	return dev
}

func TestConcurrentLongRowIsTheSameOnAnyThreads(t *testing.T) {
	const n = 1 << 18
	src := devtest.Noise(1, 2*n)
	for name, op := range map[string]func(dst kernels.Buffer) kernels.Op{
		"FFT": func(dst kernels.Buffer) kernels.Op { return kernels.FFT{Dst: dst, Src: kernels.Wrap(src), N: n} },
		"RealFFT": func(dst kernels.Buffer) kernels.Op {
			return kernels.RealFFT{Dst: dst.Slice(0, n+2), Src: kernels.Wrap(src[:n]), N: n}
		},
		"DCT": func(dst kernels.Buffer) kernels.Op {
			return kernels.DCT{Dst: dst, Src: kernels.Wrap(src), N: n, Inverse: true}
		},
	} {
		var results [2][]float32
		for i, threads := range []int{1, 4} {
			results[i] = make([]float32, 2*n)
			if err := openThreads(t, threads).Run(t.Context(), op(kernels.Wrap(results[i]))); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(results[0], results[1]) {
			t.Errorf("%s of one long row depends on the threads", name)
		}
	}
}

// lateCancel is a context that is cancelled once it has been consulted so many times.
type lateCancel struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *lateCancel) Err() error {
	if c.left.Add(-1) == 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func liveHeap() int {
	for range 3 {
		runtime.GC()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestHugeRowCanBeCancelledAndKeepsNothing(t *testing.T) {
	const n = 1 << 22
	dev, x := openThreads(t, 1), make([]float32, 2*n)
	x[0] = 1
	before := liveHeap()
	ctx := &lateCancel{}
	ctx.Context, ctx.cancel = context.WithCancel(t.Context())
	ctx.left.Store(20)
	if err := dev.Run(ctx, kernels.FFT{Dst: kernels.Wrap(x), Src: kernels.Wrap(x), N: n}); !errors.Is(err, context.Canceled) || x[1] != 0 {
		t.Errorf("a row that is cancelled as it begins gives %v, and bin 1 is %v", err, x[1])
	}
	for range 3 { // small work must not keep the scratch alive
		runtime.GC()
		if err := dev.Run(t.Context(), kernels.FFT{Dst: kernels.Wrap(x[:128]), Src: kernels.Wrap(x[:128]), N: 64}); err != nil {
			t.Fatal(err)
		}
	}
	var stats runtime.MemStats
	if runtime.ReadMemStats(&stats); int(stats.HeapAlloc)-before > 1<<20 {
		t.Errorf("%d bytes are kept", int(stats.HeapAlloc)-before)
	}
	runtime.KeepAlive(x)
}
