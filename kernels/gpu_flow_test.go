package kernels_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

// withSmallChunks makes little data take the paths of much: many chunks, each copied by several goroutines.
func withSmallChunks(t *testing.T, f func(t *testing.T, dev *kernels.Device)) {
	t.Helper()
	onNewDevices(t, kernels.Config{Threads: 4}, func(t *testing.T, dev *kernels.Device) {
		dev.TuneTransfers(1024, 1024, 2, 4, 100)
		f(t, dev)
		if dev.Info().Backend == kernels.GPU && dev.GPUState().Leases != 0 {
			t.Errorf("the device still holds %+v", dev.GPUState())
		}
	})
}

// copies yields the ops that copy src to dst in blocks of n.
func copies(dst, src []float32, n int) iter.Seq[kernels.Op] {
	return func(yield func(kernels.Op) bool) {
		for from := 0; from < len(src); from += n {
			to := min(from+n, len(src))
			if !yield(kernels.Copy{Dst: kernels.Wrap(dst[from:to]), Src: kernels.Wrap(src[from:to])}) {
				return
			}
		}
	}
}

func TestConcurrentTransfersOfManyChunks(t *testing.T) {
	withSmallChunks(t, func(t *testing.T, dev *kernels.Device) {
		for _, n := range []int{1, 1023, 1024, 1025, 20001} {
			x := devtest.Noise(n, n)
			holds(t, devtest.Guarded(t, dev, x), x)
			for _, block := range []int{n, 700, 3000} {
				y := devtest.NaNs(n)
				must(t, dev.Stream(t.Context(), copies(y, x, block)))
				holds(t, kernels.Wrap(y), x)
			}
		}
	})
}

func TestConcurrentStreamLetsItsInputBeRefilled(t *testing.T) {
	withSmallChunks(t, func(t *testing.T, dev *kernels.Device) {
		const n = 2500
		x, y, block := devtest.Noise(1, 20*n), devtest.NaNs(20*n), make([]float32, n)
		must(t, dev.Stream(t.Context(), func(yield func(kernels.Op) bool) {
			for from := 0; from < len(x); from += n {
				copy(block, x[from:])
				if !yield(kernels.Copy{Dst: kernels.Wrap(y[from : from+n]), Src: kernels.Wrap(block)}) {
					return
				}
			}
		}))
		holds(t, kernels.Wrap(y), x)
	})
}

func TestConcurrentStreamBlocksSeeEarlierResults(t *testing.T) {
	withSmallChunks(t, func(t *testing.T, dev *kernels.Device) {
		const n, blocks = 300, 24
		for _, lag := range []int{1, 2, 3, 4, 6} {
			x := append(devtest.Noise(lag, lag*n), devtest.NaNs((blocks-lag)*n)...)
			want := slices.Repeat(x[:lag*n], blocks/lag)
			must(t, dev.Stream(t.Context(), copies(x[lag*n:], x[:len(x)-lag*n], n)))
			holds(t, kernels.Wrap(x), want)
		}
	})
}

func TestConcurrentStreamStopsCleanly(t *testing.T) {
	withSmallChunks(t, func(t *testing.T, dev *kernels.Device) {
		const n = 5000
		x, y := devtest.Noise(1, n), devtest.NaNs(n)
		// after copies x to y, then calls last and offers its op for as long as it is taken.
		after := func(last func() kernels.Op) iter.Seq[kernels.Op] {
			return func(yield func(kernels.Op) bool) {
				copies(y, x, 500)(yield)
				for yield(last()) {
					t.Error("the stream went on")
				}
			}
		}
		wantError(t, dev.Stream(t.Context(), after(func() kernels.Op { return kernels.Copy{} })), nil, "missing")
		holds(t, kernels.Wrap(y), x) // the blocks before the bad one are complete

		ctx, cancel := context.WithCancel(t.Context())
		err := dev.Stream(ctx, after(func() kernels.Op { cancel(); return kernels.Sequence{} }))
		wantError(t, err, context.Canceled, "")

		func() {
			defer func() { wantError(t, fmt.Errorf("%v", recover()), nil, "the caller's") }()
			_ = dev.Stream(t.Context(), after(func() kernels.Op { panic("the caller's") }))
		}()
		clear(y) // the race detector objects if anything still writes it
		stillWorks(t, dev)
	})
}

// BenchmarkTransfer moves 256 MiB between Go memory and a GPU's arena, or as much as fits.
func BenchmarkTransfer(b *testing.B) {
	dev := devtest.GPU(b, kernels.Config{})
	n := min(1<<26, dev.Info().BufferLimit/8)
	x, y, buffer := devtest.Noise(1, n), devtest.NaNs(n), alloc(b, dev, n)
	for _, c := range []struct {
		name string
		n    int
		move func() error
	}{
		{"write", n, func() error { return buffer.Write(x) }},
		{"read", n, func() error { return buffer.Read(y) }},
		{"stream", 2 * n, func() error { return dev.Stream(b.Context(), copies(y, x, dev.BlockLen()/2)) }},
		{"8KiB", 4096, func() error { return dev.Stream(b.Context(), copies(y, x[:2048], 2048)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(4 * int64(c.n))
			must(b, c.move())
			for b.Loop() {
				must(b, c.move())
			}
		})
	}
}
