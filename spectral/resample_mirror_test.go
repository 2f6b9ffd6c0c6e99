package spectral_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/spectral"
)

func TestMirroredStreamResamplesTheMirroredSignal(t *testing.T) {
	const margin = 1200 // more than half a filter, and a whole number of outputs
	for _, cfg := range []spectral.ResamplerConfig{{From: 3, To: 1}, {From: 2, To: 5}, {From: 1, To: 1}} {
		plan, err := spectral.NewResampler(nil, cfg)
		if err != nil {
			t.Fatal(err)
		}
		stream := plan.NewMirroredStream()
		for _, c := range []struct{ n, chunk int }{{0, 1}, {2, 1}, {50, 7}, {2000, 13}, {2000, 700}, {2000, 2000}} {
			x, padded := devtest.Noise(1, c.n), make([]float32, c.n+2*margin)
			for i := 0; i < len(padded) && c.n > 0; i++ {
				at := max(i-margin, margin-i) % (2*c.n - 2)
				padded[i] = x[min(at, 2*c.n-2-at)]
			}
			want := make([]float32, plan.OutputLen(len(padded)))
			err = plan.Apply(want, padded)
			want = want[plan.OutputLen(margin):][:plan.OutputLen(c.n)]
			var got []float32
			for chunk := range slices.Chunk(x, c.chunk) {
				got, _ = stream.Push(t.Context(), got, chunk) // Flush returns its error
			}
			got, flushed := stream.Flush(t.Context(), got)
			if err != nil || flushed != nil || !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
				t.Errorf("%+v, %+v: %d samples differ from the %d wanted (%v, %v)", cfg, c, len(got), len(want), err, flushed)
			}
		}
	}
}
