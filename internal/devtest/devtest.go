// Package devtest runs one test on both back ends, with buffers that catch
// stray and missing writes.
package devtest

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/spectro/spectro/kernels"
)

// CPU is the nil device, under a name that methods can be called on.
var CPU *kernels.Device

var sharedGPU = sync.OnceValues(func() (*kernels.Device, error) {
	dev, err := kernels.Open(kernels.Config{Backend: kernels.GPU})
	if err != nil {
		return nil, err
	}
	return dev, soil(dev)
})

// pins keep the soiled page from going back to the driver.
var pins []kernels.Buffer

// soil leaves NaNs in the free room of a device's first page. Fresh memory holds
// zeros, which would hide a kernel that reads past a table.
func soil(dev *kernels.Device) error {
	pin, err := dev.Alloc(1)
	pins = append(pins, pin)
	for range 3 {
		if err == nil {
			var b kernels.Buffer
			b, err = dev.Upload(NaNs(1 << 20))
			defer b.Free() //nolint:errcheck // it fails only if the upload did
		}
	}
	return err
}

// Each runs f as the subtests cpu and gpu, on devices that all tests share.
// Without an adapter, gpu is skipped, or fails if SPECTRO_REQUIRE_GPU is 1.
func Each(t *testing.T, f func(t *testing.T, dev *kernels.Device)) {
	t.Helper()
	t.Run("cpu", func(t *testing.T) { f(t, CPU) })
	t.Run("gpu", func(t *testing.T) { f(t, SharedGPU(t)) })
}

// SharedGPU returns the GPU device that Each uses, skipping or failing as it does.
func SharedGPU(t testing.TB) *kernels.Device {
	t.Helper()
	dev, err := sharedGPU()
	opened(t, err)
	return dev
}

// GPU opens a GPU device, whatever cfg.Backend says, until the test ends.
func GPU(t testing.TB, cfg kernels.Config) *kernels.Device {
	t.Helper()
	cfg.Backend = kernels.GPU
	return Open(t, cfg)
}

// Open opens a device until the test ends, skipping or failing as Each does.
func Open(t testing.TB, cfg kernels.Config) *kernels.Device {
	t.Helper()
	dev, err := kernels.Open(cfg)
	opened(t, err)
	t.Cleanup(func() { must(t, dev.Close()) })
	return dev
}

func opened(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, kernels.ErrNoGPU) && os.Getenv("SPECTRO_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	must(t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Run runs ops and fails the test on an error.
func Run(t testing.TB, dev *kernels.Device, ops ...kernels.Op) {
	t.Helper()
	must(t, dev.Run(t.Context(), ops...))
}

// Read returns the contents of b.
func Read(t testing.TB, b kernels.Buffer) []float32 {
	t.Helper()
	x := make([]float32, b.Len())
	must(t, b.Read(x))
	return x
}

const (
	guardLen = 64
	// guardBits is a NaN, so that reading past a buffer spoils the result too.
	guardBits = 0x7fc5a5a5
)

// Guarded uploads x to an odd offset between guard values. When the test ends,
// it checks the guards and frees the buffer.
func Guarded(t testing.TB, dev *kernels.Device, x []float32) kernels.Buffer {
	t.Helper()
	return GuardedAt(t, dev, 1, x)
}

// GuardedAt is Guarded at offset float32s past an aligned address. An offset of
// 0 lets kernels take their vectorised paths.
func GuardedAt(t testing.TB, dev *kernels.Device, offset int, x []float32) kernels.Buffer {
	t.Helper()
	from, to := guardLen+offset, guardLen+offset+len(x)
	padded := slices.Repeat([]float32{math.Float32frombits(guardBits)}, to+guardLen)
	copy(padded[from:], x)
	whole, err := dev.Upload(padded)
	must(t, err)
	t.Cleanup(func() {
		t.Helper()
		for i, v := range Read(t, whole) {
			if (i < from || i >= to) && math.Float32bits(v) != guardBits {
				t.Errorf("%v was written at index %d of a buffer of %d", v, i-from, len(x))
				break
			}
		}
		must(t, whole.Free())
	})
	return whole.Slice(from, to)
}

// Poisoned returns a Guarded buffer of n NaNs, for an output.
func Poisoned(t testing.TB, dev *kernels.Device, n int) kernels.Buffer {
	t.Helper()
	return Guarded(t, dev, NaNs(n))
}

// NaNs returns n NaNs.
func NaNs(n int) []float32 { return slices.Repeat([]float32{float32(math.NaN())}, n) }

// Noise returns n values drawn evenly from [-1, 1), the same for the same seed.
func Noise(seed, n int) []float32 {
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

// RelErr returns ‖got − want‖ / ‖want‖. It is +Inf if the lengths differ or
// there is a NaN, so that no comparison with a tolerance lets those through.
func RelErr[G, W float32 | float64](got []G, want []W) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var diff, norm float64
	for i, w := range want {
		d := float64(got[i]) - float64(w)
		diff += d * d
		norm += float64(w) * float64(w)
	}
	if diff == 0 {
		return 0
	}
	if e := math.Sqrt(diff / norm); !math.IsNaN(e) {
		return e
	}
	return math.Inf(1)
}
