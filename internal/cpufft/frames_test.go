package cpufft_test

import (
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/cpufft"
	"github.com/spectro/spectro/internal/devtest"
	"github.com/spectro/spectro/internal/vec/vectest"
)

// outputs returns each output of some frames by its definition. The pooled ones start from 1.
func outputs(samples, window []float32, hop, count int) (want [4][]float64) {
	n, bins := len(window), len(window)/2+1
	want[cpufft.SumPowers], want[cpufft.MaxPowers] = slices.Repeat([]float64{1}, bins), slices.Repeat([]float64{1}, bins)
	for f := range count {
		x := make([]complex128, n)
		for j, w := range window {
			x[j] = complex(float64(w)*float64(samples[f*hop+j]), 0)
		}
		spectrum := dft(x)[:bins]
		want[cpufft.Spectra] = appendSplit(want[cpufft.Spectra], spectrum, scale)
		for k, v := range spectrum {
			power := real(v)*real(v) + imag(v)*imag(v)
			want[cpufft.Powers] = append(want[cpufft.Powers], scale*power)
			want[cpufft.SumPowers][k] += power
			want[cpufft.MaxPowers][k] = max(want[cpufft.MaxPowers][k], power)
		}
	}
	return want
}

func TestAnalyser(t *testing.T) {
	for i, n := range []int{1, 2, 4, 15, 32, 46, 128, 200, 256, 272, 400, 441, 512, 882, 1024, 2000, 2048, 1 << 16} {
		hop, count := []int{1, n/3 + 1, n + 3}[i%3], 3+min(1<<14/n, 20)&^1
		clean, window := devtest.Noise(n, (count-1)*hop+n), devtest.Noise(1, n)
		want := outputs(clean, window, hop, count)
		vectest.Each(t, func(t *testing.T) {
			p, samples := cpufft.Real(n), vectest.Fenced(t, vectest.Side(i%2 == 0), clean)
			a := p.Analyser(window, vectest.Fenced(t, vectest.End, devtest.NaNs(p.AnalyserScratch())))
			for out := range cpufft.Output(len(want)) {
				ones := slices.Repeat([]float32{1}, len(want[out]))
				all := vectest.Fenced(t, vectest.End, ones)
				a.Analyse(all, out, scale, samples, hop, count)
				if e := devtest.RelErr(all, want[out]); !(e <= 2*bound(n)) {
					t.Errorf("%v, output %d: error %.3g, want at most %g", p, out, e, 2*bound(n))
				}
				for f := range count {
					a.Analyse(ones[f*out.Row(n/2+1):], out, scale, samples[f*hop:][:n], 0, 1)
				}
				if !slices.Equal(ones, all) {
					t.Errorf("%v, output %d differs a frame at a time", p, out)
				}
			}
			samples[n/2] = float32(math.NaN())
			greatest := make([]float32, n/2+1)
			if a.Analyse(greatest, cpufft.MaxPowers, 1, samples, hop, count); slices.ContainsFunc(greatest, func(v float32) bool { return v >= 0 }) {
				t.Errorf("%v: the greatest power drops a NaN", p)
			}
		})
	}
}
