package iir_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/cmplx"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/iir"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func signal(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(1 + math.Sin(0.37*math.Pow(float64(i), 1.5)))
	}
	return x
}

func applied(f *iir.Filter, x []float32, mode iir.Mode) []float32 {
	y := slices.Clone(x)
	return must(y, f.Apply(y, y, mode))
}

func TestAgreesWithScipy(t *testing.T) {
	var cases []struct {
		Config iir.Config
		Modes  [3][]float64
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/scipy.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(err)
	}
	for _, c := range cases {
		c.Config.Rate, c.Config.Ripple, c.Config.Attenuation = 1000, 0.5, 70
		for mode, want := range c.Modes {
			y := applied(must(iir.Design(c.Config)), signal(3000), iir.Mode(mode))
			for i, at := range []int{0, 1, 2, 17, 500, 1999, 2980, 2999} {
				if !(math.Abs(float64(y[at])-want[i]) < 2e-7) {
					t.Errorf("%+v, mode %d: sample %d is %g, want %g", c.Config, mode, at, y[at], want[i])
				}
			}
		}
	}
}

func TestHalfAHertzAt192kHz(t *testing.T) {
	for family, edge := range map[iir.Family]float64{iir.Butterworth: -3.0103, iir.Chebyshev1: -1, iir.Chebyshev2: -60, iir.Elliptic: -1} {
		for _, cfg := range []iir.Config{{Highpass: 0.5}, {Lowpass: 0.5}, {Highpass: 0.5, Lowpass: 20000}} {
			cfg.Rate, cfg.Family, cfg.Order = 192000, family, 8
			if got := 20 * math.Log10(cmplx.Abs(must(iir.Design(cfg)).Response(0.5/192000))); !(math.Abs(got-edge) < 0.01) {
				t.Errorf("%+v: %g dB at the cut-off, want %g", cfg, got, edge)
			}
		}
	}
	f := must(iir.Design(iir.Config{Rate: 192000, Highpass: 0.5}))
	for _, mode := range []iir.Mode{iir.Steady, iir.ZeroPhase} {
		if y := applied(f, slices.Repeat([]float32{9.81}, 400000), mode); !(max(slices.Max(y), -slices.Min(y)) < 1e-5) {
			t.Errorf("mode %d: an offset rings from %g to %g", mode, slices.Min(y), slices.Max(y))
		}
	}
}

// The zero-phase stream works in pieces, and a whole pass each way is its reference.
func TestStreamsInAnyChunks(t *testing.T) {
	f := must(iir.Design(iir.Config{Rate: 1000, Highpass: 2, Lowpass: 300, Family: iir.Elliptic, Order: 3}))
	for _, n := range []int{0, 1, 5, 22, 200000} {
		x := signal(n)
		for mode := iir.FromRest; mode <= iir.ZeroPhase; mode++ {
			s, want := f.NewStream(mode), applied(f, x, mode)
			for _, size := range []int{1 + n/7, 3} {
				var got []float32
				for chunk := range slices.Chunk(x, size) {
					chunk = slices.Clone(chunk)
					got = append(got, must(s.Push(t.Context(), chunk[:0], chunk))...)
				}
				if held := n - len(got); held > 80000 || held > 0 && mode != iir.ZeroPhase {
					t.Errorf("mode %d holds %d samples back", mode, held)
				}
				if got = must(s.Flush(t.Context(), got)); !slices.EqualFunc(got, want, func(a, b float32) bool { return max(a-b, b-a) < 2e-7 }) {
					t.Errorf("mode %d: %d samples in chunks of %d differ from the whole", mode, n, size)
				}
			}
		}
	}
	x := signal(200000)
	both := make([]float64, len(x))
	for i, v := range x {
		both[i] = float64(v)
	}
	for range 2 {
		f.NewState().Filter(both)
		slices.Reverse(both)
	}
	for i, v := range applied(f, x, iir.ZeroPhase)[20000:180000] {
		if math.Abs(float64(v)-both[20000+i]) > 2e-7 {
			t.Fatalf("sample %d is %g, want %g", 20000+i, v, both[20000+i])
		}
	}
}

func TestRingingEndsInZeros(t *testing.T) {
	x := make([]float64, 200000)
	x[0] = 1
	must(iir.Design(iir.Config{Rate: 1000, Lowpass: 2, Order: 7})).NewState().Filter(x)
	if i := slices.IndexFunc(x, func(v float64) bool { return v != 0 && math.Abs(v) < 0x1p-1022 }); i >= 0 || x[len(x)-1] != 0 {
		t.Errorf("sample %d is subnormal, and the last is %g", i, x[len(x)-1])
	}
}

func TestNotch(t *testing.T) {
	f := must(iir.Notch(8000, 50, 25))
	for hz, want := range map[float64]float64{0: 1, 49.01: math.Sqrt(0.5), 50: 0, 51.01: math.Sqrt(0.5), 4000: 1} {
		if got := cmplx.Abs(f.Response(hz / 8000)); math.Abs(got-want) > 1e-3 {
			t.Errorf("the gain at %g Hz is %g, want %g", hz, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	failure := func(_ *iir.Filter, err error) error { return err }
	f := must(iir.Notch(100, 10, 0))
	for want, err := range map[string]error{
		"Rate is 0":         failure(iir.Design(iir.Config{Lowpass: 1})),
		"no cut-off":        failure(iir.Design(iir.Config{Rate: 100})),
		"Nyquist":           failure(iir.Design(iir.Config{Rate: 100, Lowpass: 50})),
		"NaN":               failure(iir.Design(iir.Config{Rate: 100, Lowpass: math.NaN()})),
		"at least 2e-05 Hz": failure(iir.Design(iir.Config{Rate: 100, Lowpass: 1e-9})),
		"no band":           failure(iir.Design(iir.Config{Rate: 100, Highpass: 9, Lowpass: 9})),
		"order is 33":       failure(iir.Design(iir.Config{Rate: 100, Lowpass: 9, Order: 33})),
		"unit circle":       failure(iir.New(iir.Section{B0: 1, A1: -1})),
		"q of -1":           failure(iir.Notch(100, 10, -1)),
		"want 1":            f.Apply(nil, signal(1), iir.Steady),
		"mode is 3":         f.Apply(nil, nil, 3),
		"zero value":        new(iir.Filter).Apply(nil, nil, iir.ZeroPhase),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	for name, x := range map[string][]float32{"sound": signal(1 << 20), "silence": append(signal(100), make([]float32, 1<<20-100)...)} {
		for _, order := range []int{2, 4, 8, 16} {
			for _, mode := range []iir.Mode{iir.FromRest, iir.ZeroPhase} {
				b.Run(fmt.Sprintf("%s/order=%d/mode=%d", name, order, mode), func(b *testing.B) {
					f, y := must(iir.Design(iir.Config{Rate: 48000, Lowpass: 1000, Order: order})), make([]float32, len(x))
					for b.Loop() {
						must(y, f.Apply(y, x, mode))
					}
					b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/sample")
				})
			}
		}
	}
}

// An accelerometer feels gravity as well as a vibration of 0.1 g at 25 Hz.
func Example() {
	x := make([]float32, 4000)
	for i := range x {
		x[i] = float32(1 + 0.1*math.Sin(2*math.Pi*25*float64(i)/1000))
	}
	f, err := iir.Design(iir.Config{Rate: 1000, Highpass: 2, Family: iir.Butterworth, Order: 4})
	if err == nil {
		err = f.Apply(x, x, iir.ZeroPhase)
	}
	fmt.Printf("%.3f %.3f %v\n", x[2010], x[2030], err)
	// Output: 0.100 -0.100 <nil>
}
