package spectral

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
	"github.com/spectro/spectro/spectral/window"
)

// overviewOf pushes a signal in chunks of a given length.
func overviewOf(t testing.TB, dev *kernels.Device, c OverviewConfig, x []float32, chunk int) (*Grid, OverviewConfig) {
	t.Helper()
	o, err := NewOverview(dev, c)
	if err != nil {
		t.Fatal(err)
	}
	s := o.NewStream()
	for piece := range slices.Chunk(x, chunk) {
		if err := s.Push(t.Context(), piece); err != nil {
			t.Fatal(err)
		}
	}
	var g Grid
	if err := s.Flush(t.Context(), &g); err != nil {
		t.Fatal(err)
	}
	return &g, s.Config()
}

// overviewTone returns a full-scale sine of so many cycles a sample.
func overviewTone(n int, cycles float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(math.Sin(2 * math.Pi * cycles * float64(i)))
	}
	return x
}

func overviewNoise(n int) []float32 {
	rng, x := rand.New(rand.NewPCG(3, 4)), make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64() * (1.1 + math.Sin(float64(i)/700)))
	}
	return x
}

func loudestCell(g *Grid) (column, row int, level float32) {
	level = slices.Max(g.Cells)
	at := slices.Index(g.Cells, level)
	return at / g.Rows, at % g.Rows, level
}

// With a row for each bin, a column must be the pooled frames of a plain STFT.
func TestOverviewPoolsTheSTFT(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		const n, hop, columns, span = 256, 64, 5, 64
		x := overviewNoise(columns*span*hop - 1)
		p, err := NewSTFT(nil, STFTConfig{N: n, Hop: hop, Scale: ScaleDBFS})
		if err != nil {
			t.Fatal(err)
		}
		bins, frames := p.Bins(), make([]float32, p.OutputLen(len(x)))
		if err := p.Forward(frames, x); err != nil {
			t.Fatal(err)
		}
		for _, pooling := range []Pooling{PoolMax, PoolMean} {
			// The hop is fitted to the length, or the pool has to find its span by doubling.
			for _, c := range []OverviewConfig{{Length: int64(len(x))}, {Hop: hop}, {Hop: hop, Length: 7}} {
				for _, chunk := range []int{999, 4096, len(x)} {
					c.Rate, c.N, c.Columns, c.Rows, c.Pooling = 100, n, columns, bins, pooling
					g, _ := overviewOf(t, dev, c, x, chunk)
					for i, got := range g.Cells {
						var peak, mean float64
						for f := range span {
							power := math.Pow(10, float64(frames[(i/bins*span+f)*bins+i%bins])/10)
							peak, mean = max(peak, power), mean+power/span
						}
						if want := 10 * math.Log10([...]float64{peak, mean}[pooling]); !(math.Abs(float64(got)-want) < 1e-3) {
							t.Fatalf("%+v, chunks of %d: cell %d is %g; want %g", c, chunk, i, got, want)
						}
					}
				}
			}
		}
	})
}

func TestOverviewToneReadsFullScale(t *testing.T) {
	const rate, tone = 16000, 2000
	x := overviewTone(20000, tone/float64(rate))
	for _, axis := range []Axis{AxisLinear, AxisLog, AxisMel} {
		for _, rows := range []int{1, 37, 129, 1000} {
			for _, pooling := range []Pooling{PoolMax, PoolMean} {
				for _, w := range []window.Window{window.Hann(), window.Kaiser(9)} {
					c := OverviewConfig{Rate: rate, Columns: 9, Rows: rows, Axis: axis, Pooling: pooling, Window: w, Pad: PadNone}
					g, _ := overviewOf(t, nil, c, x, len(x))
					_, row, level := loudestCell(g)
					if math.Abs(float64(level)) > 0.01 || tone < g.Edges[row] || tone > g.Edges[row+1] {
						t.Errorf("%+v: %g dBFS between %g and %g Hz; want 0 at %d", c, level, g.Edges[row], g.Edges[row+1], tone)
					}
				}
			}
		}
	}
}

func TestOverviewBurstKeepsItsLevelAndTime(t *testing.T) {
	const columns = 100
	for rate, loss := range map[int]float32{8000: 1.7, 44100: 0.8, 48000: 0.5} {
		for _, known := range []int64{0, 1} {
			for shift := 0; shift < 176; shift += 22 {
				x := make([]float32, 40*rate)
				copy(x[len(x)*735/1000+shift:], overviewTone(rate/100, 0.125))
				c := OverviewConfig{Rate: float64(rate), Columns: columns, Rows: 50, Length: known * int64(len(x))}
				g, _ := overviewOf(t, nil, c, x, 1<<16)
				if column, _, level := loudestCell(g); column != 73 || level < -loss || level > 0.1 || g.Duration != 40 {
					t.Errorf("%+v: %g dBFS in column %d of %g s; want about 0 in column 73 of 40 s", c, level, column, g.Duration)
				}
			}
		}
	}
}

func TestOverviewCountsEverySample(t *testing.T) {
	for _, n := range []int{1, 2, 63, 1000, 70001} {
		for _, at := range []int{0, n * 35 / 100, n - 1} {
			for _, length := range []int{0, n, 3 * n, n / 5} {
				x := make([]float32, n)
				x[at] = -1
				c := OverviewConfig{Rate: 1000, Columns: 30, Rows: 4, N: 64, Length: int64(length), Waveform: true}
				g, _ := overviewOf(t, nil, c, x, 5000)
				// A click in the middle of a Hann window of 64 reads 20·log₁₀(2/32) dBFS.
				if _, _, level := loudestCell(g); level < -24.1-6.1 || level > -24 {
					t.Errorf("a click at %d of %d, expecting %d, reads %g dBFS", at, n, length, level)
				}
				if column := (2*at + 1) * 30 / (2 * n); g.Low[column] != -1 || slices.Max(g.High) > 0 || n > 99 && g.Low[(column+15)%30] != 0 {
					t.Errorf("a click at %d of %d has the envelope %v to %v", at, n, g.Low, g.High)
				}
			}
		}
	}
}

func TestOverviewOfAShortPipeIsThatOfTheFile(t *testing.T) {
	x := overviewNoise(4800)
	c := OverviewConfig{Rate: 48000, Columns: 200, Rows: 100}
	piped, used := overviewOf(t, nil, c, x, 100)
	c.Length = int64(len(x))
	file, want := overviewOf(t, nil, c, x, len(x))
	if used != want || used.N != 256 || used.Hop != 24 || !slices.Equal(piped.Cells, file.Cells) {
		t.Errorf("the pipe was drawn with %+v and the file with %+v", used, want)
	}
}

func TestOverviewMemoryIsBounded(t *testing.T) {
	o, err := NewOverview(nil, OverviewConfig{Rate: 100, Columns: 10, Rows: 10, N: 64, Waveform: true})
	if err != nil {
		t.Fatal(err)
	}
	s, chunk := o.NewStream(), make([]float32, 1<<16)
	for range 100 {
		if err := s.Push(t.Context(), chunk); err != nil {
			t.Fatal(err)
		}
	}
	if kept := cap(s.levels.cells) + cap(s.envelope.cells); kept > 2000 || s.held != nil || len(s.framer.held[0]) > 32*16+64+margin {
		t.Errorf("the stream keeps %d cells and %d samples", kept, s.heldLen+int64(len(s.framer.held[0])))
	}
	if s.group != 32 {
		t.Errorf("the device pools %d frames; want 32", s.group)
	}
}

func TestOverviewIsTwoSidedForIQ(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		x := make([]float32, 2*4000)
		for i := range 4000 {
			sin, cos := math.Sincos(-2 * math.Pi * float64(i) / 4)
			x[i], x[4000+i] = float32(cos), float32(sin)
		}
		for _, c := range []OverviewConfig{{N: 256}, {N: 256, MinFreq: -300}, {N: 256, MinFreq: -260, MaxFreq: -240}} {
			c.Rate, c.Columns, c.Rows, c.IQ = 1000, 7, 99, true
			g, _ := overviewOf(t, dev, c, x, len(x))
			if _, row, level := loudestCell(g); math.Abs(float64(level)) > 0.01 || g.Edges[row] > -250 || g.Edges[row+1] < -250 {
				t.Errorf("%+v: %g dBFS from %g Hz; want 0 at −250", c, level, g.Edges[row])
			}
		}
	})
}

func TestRowMap(t *testing.T) {
	bins := []float32{0, 10, 40, 20, 30}
	for _, c := range []struct {
		edges []float64
		want  []float32
	}{
		{[]float64{0, 4}, []float32{40}},
		{[]float64{0, 2, 4}, []float32{10, 40}},
		{[]float64{1.25, 1.75, 2.25, 2.75}, []float32{25, 40, 30}},
		{[]float64{2.125, 2.375, 2.625}, []float32{35, 30}},
		{[]float64{-1, -0.5, 0.5, 4.25, 4.5}, []float32{0, 0, 40, 40}},
		{[]float64{4.25, 4.5}, []float32{30}},
		{[]float64{-1, -0.5}, []float32{0}},
	} {
		m, got := newRowMap([]float64{0, 1, 2, 3, 4}, c.edges), make([]float32, len(c.want))
		if m.expand(got, m.reduce(make([]float32, m.bands()), bins)); !slices.Equal(got, c.want) {
			t.Errorf("edges %v give %v; want %v", c.edges, got, c.want)
		}
	}
}

func TestOverviewErrors(t *testing.T) {
	for want, spoil := range map[string]func(*OverviewConfig){
		"NaN":            func(c *OverviewConfig) { c.Rate = math.NaN() },
		"0 columns":      func(c *OverviewConfig) { c.Columns = 0 },
		"at most":        func(c *OverviewConfig) { c.Columns, c.Rows = math.MaxInt, math.MaxInt },
		"-1 samples":     func(c *OverviewConfig) { c.Length = -1 },
		"5000 Hz":        func(c *OverviewConfig) { c.MaxFreq = 5000 },
		"-3 Hz":          func(c *OverviewConfig) { c.MinFreq, c.IQ, c.Axis = -3, true, AxisLog },
		"from 300 to 20": func(c *OverviewConfig) { c.MinFreq, c.MaxFreq = 300, 20 },
		"Axis(3)":        func(c *OverviewConfig) { c.Axis = 3 },
		"Pooling(2)":     func(c *OverviewConfig) { c.Pooling = 2 },
		"-4":             func(c *OverviewConfig) { c.Hop = -4 },
	} {
		c := OverviewConfig{Rate: 8000, Columns: 4, Rows: 4}
		spoil(&c)
		if _, err := NewOverview(nil, c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v; want %q", err, want)
		}
	}

	o, err := NewOverview(nil, OverviewConfig{Rate: 8000, Columns: 4, Rows: 4, N: 64, Pad: PadNone, Length: 500})
	if err != nil {
		t.Fatal(err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	s, g := o.NewStream(), new(Grid)
	for _, c := range []struct {
		cancel  bool
		samples int
		want    error
	}{{false, 0, ErrTooShort}, {false, 63, ErrTooShort}, {true, 500, context.Canceled}, {false, 64, nil}} {
		ctx := t.Context()
		if c.cancel {
			ctx = cancelled
		}
		_ = s.Push(ctx, make([]float32, c.samples)) // Flush repeats a failure
		if err := s.Flush(t.Context(), g); !errors.Is(err, c.want) {
			t.Errorf("%d samples: error %v; want %v", c.samples, err, c.want)
		}
	}
	if slices.Max(g.Cells) != FloorDBFS || slices.Min(g.Cells) != FloorDBFS {
		t.Errorf("silence reads %v", g.Cells)
	}
}

func TestTimePool(t *testing.T) {
	for pooling, want := range map[Pooling][]float32{PoolMax: {127, 0, 255, -128}, PoolMean: {63.5, -63.5, 191.5, -191.5}} {
		p, err := NewTimePool(TimePoolConfig{Columns: 2, Rows: 2, Pooling: pooling, Step: 0.5, Frequencies: []float64{100, 300}})
		if err != nil {
			t.Fatal(err)
		}
		for i := range 256 {
			if err := p.Push([]float32{float32(i), float32(-i)}); err != nil {
				t.Fatal(err)
			}
		}
		var g Grid
		if err := p.Flush(&g, 128); err != nil || !slices.Equal(g.Cells, want) || !slices.Equal(g.Edges, []float64{0, 200, 400}) {
			t.Errorf("%v: %+v, %v; want the cells %v", pooling, g, err, want)
		}
		if err := p.Flush(&g, 1); !errors.Is(err, ErrTooShort) {
			t.Errorf("an empty pool gives %v", err)
		}
		if err := p.Push(make([]float32, 3)); err == nil {
			t.Error("a frame and a half were accepted")
		}
	}
}

func BenchmarkOverview(b *testing.B) {
	for name, seconds := range map[string]int{"10s": 10, "10min": 600} {
		b.Run(name, func(b *testing.B) {
			x := overviewNoise(48000 * seconds)
			for b.Loop() {
				overviewOf(b, nil, OverviewConfig{Rate: 48000, Columns: 1118, Rows: 513, Length: int64(len(x))}, x, 1<<18)
			}
		})
	}
}
