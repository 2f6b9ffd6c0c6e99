package recipe

import (
	"math/rand/v2"
	"os"
	"testing"
)

var (
	defaultLimits = Limits{WorkgroupBytes: 16 << 10, Invocations: 256}
	nvidiaLimits  = Limits{WorkgroupBytes: 48 << 10, Invocations: 1024}
)

func rows(n int) Transform {
	end := End{Form: Split, Align: 1}
	return Transform{N: n, Source: end, Sink: end}
}

func TestKernelCounts(t *testing.T) {
	for _, c := range []struct {
		limits     Limits
		n, kernels int
	}{
		{defaultLimits, 4096, 1}, {defaultLimits, 8192, 1}, {defaultLimits, 16384, 2}, {defaultLimits, 1009, 1},
		{nvidiaLimits, 16384, 1}, {nvidiaLimits, 4093, 1}, {nvidiaLimits, 44100, 2},
		{nvidiaLimits, 1 << 24, 3}, {nvidiaLimits, 20011, 3}, {nvidiaLimits, 97 * 256, 2},
	} {
		if plan := (Planner{Limits: c.limits}).Plan(rows(c.n)); len(plan) != c.kernels {
			t.Errorf("n = %d within %v: got %v, want %d kernels", c.n, c.limits, plan, c.kernels)
		}
	}
}

// Neither naga nor software Vulkan checks workgroup memory, so this is the only check of it.
func TestPlansFitTheLimits(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	lengths := []int{1, 2, 31, 29791, 923521, 28629151, 4096, 12288, 1 << 26, 1<<26 - 5, 47 * 47 * 47 * 47, 24576, 53 << 20}
	trials := 20
	if os.Getenv("SPECTRO_STRESS") == "full" {
		trials = 1500
	}
	for range trials {
		smooth := 1
		for range 1 + rng.IntN(6) {
			smooth *= 2 + rng.IntN([]int{18, 46}[rng.IntN(2)])
		}
		lengths = append(lengths, 1+rng.IntN(1<<(1+rng.IntN(24))), min(smooth, 1<<26))
	}
	for i, n := range lengths {
		tr := rows(n)
		switch i % 5 {
		case 1:
			tr.Source = End{Form: Columns, Width: 1 + i%70, Inner: 1}
			tr.Sink = tr.Source
		case 2:
			tr.Source, tr.Sink, tr.Untangle = End{Form: Pairs}, End{Form: Bins, Bins: n + 1}, true
		case 3:
			tr.Source, tr.Sink, tr.Untangle = End{Form: Frames}, End{Form: Banded, Bins: n + 1}, true
		case 4:
			tr.Source, tr.Sink, tr.Inverse = End{Form: Cosines, Packed: true}, End{Form: Shuffled, Packed: true, Align: 4 >> (n % 2 * 2)}, true
		}
		for _, limits := range []Limits{defaultLimits, nvidiaLimits} {
			plan := Planner{Limits: limits}.Plan(tr)
			if len(plan) == 0 && tr.Sink.Form != Banded {
				t.Errorf("%+v has no plan within %v", tr, limits)
			}
			for _, k := range plan {
				checkKernel(t, k, limits)
			}
		}
	}
}

// A radix of more points than a thread usually holds must still go with every end.
func TestLargeRadicesHavePlans(t *testing.T) {
	for _, n := range []int{31, 37, 41, 43, 47, 2 * 47} {
		for _, tr := range []Transform{
			{N: n, Source: End{Form: Pairs}, Sink: End{Form: Bins, Bins: n + 1}, Untangle: true},
			{N: n, Source: End{Form: Reals}, Sink: End{Form: Bins, Bins: n/2 + 1}},
			{N: n, Source: End{Form: Blocks}, Sink: End{Form: Blocks}, Convolve: true},
			{N: n, Source: End{Form: Columns, Width: 3, Inner: 1}, Sink: End{Form: Columns, Width: 3, Inner: 1}},
		} {
			if plan := (Planner{Limits: defaultLimits}).Plan(tr); len(plan) != 1 {
				t.Errorf("%+v: got %v; want one kernel", tr, plan)
			}
		}
	}
}

func checkKernel(t *testing.T, k Kernel, limits Limits) {
	t.Helper()
	bytes := 4 * k.Tile.Len()
	if k.Sink.Form == Banded {
		bytes += k.Need.Reserved * k.Lines
	}
	if bytes > limits.WorkgroupBytes || k.Threads() > limits.Invocations {
		t.Errorf("%v takes %d bytes and %d threads, past %v", k, bytes, k.Threads(), limits)
	}
	for i, p := range k.Passes {
		if k.Exchanges(i) && !keepsPointsApart(k.Core, p.Exchange) {
			t.Errorf("%v: the points of pass %d overlap or overflow in %+v, %+v", k, i, k.Tile, p.Exchange)
		}
	}
}

func keepsPointsApart(c Core, e Exchange) bool {
	taken := make([]bool, c.Tile.Len())
	for point := range c.Lines * e.Rest * e.Writer.Radix * e.Reader.Radix {
		line, rest, digits := point%c.Lines, point/c.Lines%e.Rest, point/c.Lines/e.Rest
		w, wOffset := e.Writer.Place(digits % e.Writer.Radix)
		r, rOffset := e.Reader.Place(digits / e.Writer.Radix)
		offset := e.offset(line, rest) + wOffset + rOffset
		at := w*c.Tile.Pitches[e.Writer.Dim] + r*c.Tile.Pitches[e.Reader.Dim] + offset
		if offset >= c.Tile.Pitches[1] || taken[at] {
			return false
		}
		taken[at] = true
	}
	return true
}

func TestTilesAvoidBankConflicts(t *testing.T) {
	for n := 256; n <= 16384; n *= 2 {
		k := Planner{Limits: nvidiaLimits}.Plan(rows(n))[0]
		if l := k.bestLayout(k.Tile.Dims, k.Tile.Len()); l.excess > 0.5 {
			t.Errorf("%v loses %.2f cycles an access in %+v", k, l.excess, k.Tile)
		}
	}
}

func TestBlocksCoverTheOutput(t *testing.T) {
	planner := Planner{Limits: nvidiaLimits}
	for _, taps := range []int{1, 9, 255, 1017, 1025, 65536, 1<<21 - 8} {
		for _, outputs := range []int{1, 1000, 1 << 26} {
			b := planner.Block(taps, outputs, 1, 1<<20)
			if b.Size-b.Hop < taps-1 || 2*b.Hop*b.Count < outputs || b.Count > 1 && 4*b.Hop < b.Size {
				t.Errorf("%d taps, %d outputs: got %+v", taps, outputs, b)
			}
		}
	}
}

func BenchmarkPlan(b *testing.B) {
	for b.Loop() {
		for _, n := range []int{400, 1024, 5040, 1009, 44100, 1 << 20} {
			Planner{Limits: nvidiaLimits}.Plan(rows(n))
		}
	}
}
