package kernels_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/kernels"
)

func TestGatherEdges(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		src := devtest.Guarded(t, dev, []float32{9, 1, 2, 3, 7})
		for edge, want := range map[kernels.Edge][]float32{
			kernels.EdgeZero:      {0, 0, 0, 0, 1, 2, 3, 0, 0, 0, 0, 0, 7, 0},
			kernels.EdgeReflect:   {1, 2, 3, 2, 1, 2, 3, 2, 1, 2, 3, 7, 7, 7},
			kernels.EdgeSymmetric: {3, 3, 2, 1, 1, 2, 3, 3, 2, 1, 1, 7, 7, 7},
			kernels.EdgeNearest:   {1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3, 7, 7, 7},
		} {
			dst := devtest.Poisoned(t, dev, len(want))
			cuts := []kernels.Cut{{From: 1, N: 3, Start: -4, Len: 11}, {N: 5}, {From: 4, N: 1, Start: -1, Len: 3}}
			devtest.Run(t, dev, kernels.Gather{Dst: dst, Src: src, Cuts: cuts, Edge: edge})
			if got := devtest.Read(t, dst); !slices.Equal(got, want) {
				t.Errorf("%v: got %v, want %v", edge, got, want)
			}
		}
	})
}

// The cuts are both shorter and longer than what a workgroup or a thread takes.
func TestGatherManyCuts(t *testing.T) {
	devtest.Each(t, func(t *testing.T, dev *kernels.Device) {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, width := range []int{1, 3, 80} {
			rows := 30000 / width
			x := devtest.Noise(1, rows*width)
			var cuts []kernels.Cut
			var want []float32
			for range 100 {
				cut := kernels.Cut{N: 1 + rng.IntN(rows), Start: rng.IntN(40) - 20, Len: rng.IntN(1 + rng.IntN(1+rng.IntN(rows)))}
				cut.From = rng.IntN(1 + rows - cut.N)
				for i := range cut.Len {
					want = append(want, x[(cut.From+min(max(cut.Start+i, 0), cut.N-1))*width:][:width]...)
				}
				cuts = append(cuts, cut)
			}
			dst := devtest.Poisoned(t, dev, len(want))
			devtest.Run(t, dev, kernels.Gather{Dst: dst, Src: devtest.Guarded(t, dev, x), Cuts: cuts, Width: width, Edge: kernels.EdgeNearest})
			if !slices.Equal(devtest.Read(t, dst), want) {
				t.Errorf("rows of %d: wrong values", width)
			}
		}
	})
}

func TestGatherRefusals(t *testing.T) {
	for want, op := range map[string]kernels.Gather{
		"Width is -1":           {Width: -1},
		"Edge is 4":             {Edge: 4},
		"has 0 rows from row 0": {Cuts: []kernels.Cut{{Len: 4}}},
		"within the 2 of Src":   {Cuts: []kernels.Cut{{From: 1, N: 2, Len: 2}}, Width: 2},
		"room for 1 more":       {Cuts: []kernels.Cut{{N: 1, Len: 3}, {N: 1, Len: 2}}},
		"starts at row":         {Cuts: []kernels.Cut{{N: 1, Start: 1<<30 + 1, Len: 4}}},
		"the cuts fill 3":       {Cuts: []kernels.Cut{{N: 1, Len: 3}}},
	} {
		op.Dst, op.Src = kernels.Wrap(make([]float32, 4)), kernels.Wrap(make([]float32, 4))
		if err := devtest.CPU.Run(t.Context(), op); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}
