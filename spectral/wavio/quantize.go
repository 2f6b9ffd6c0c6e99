package wavio

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A quantizer rounds samples to the integers of a PCM encoding.
type quantizer struct {
	full    int64 // the magnitude of the lowest integer
	zero    int64 // PCM8 is unsigned
	dither  bool
	rounded bool // a sample has fallen between two steps
	noise   rand.PCG
	clipped int64
	ints    []int
}

func newQuantizer(cfg WriterConfig) *quantizer {
	q := &quantizer{full: 1 << (cfg.bits() - 1), dither: !cfg.NoDither && cfg.bits() < 32}
	if cfg.Encoding == PCM8 {
		q.zero = 128
	}
	q.noise.Seed(1, 2)
	return q
}

// quantize returns frames from..to, interleaved and valid until the next call. It goes
// frame by frame, so that the dither does not depend on how the caller divides the audio.
func quantize[T float32 | float64](q *quantizer, src [][]T, from, to int) []int {
	// Samples are held with 24 bits below the step, where the noise and the rounding are added.
	const fraction = 24
	const below = 1<<fraction - 1
	scale := float64(q.full << fraction)
	ints := slices.Grow(q.ints[:0], (to-from)*len(src))
	for i := from; i < to; i++ {
		for _, channel := range src {
			x := float64(channel[i])
			if !(math.Abs(x) <= 1) {
				x = q.clip(x)
			}
			v := int64(x * scale)
			if q.rounded = q.rounded || v&below != 0; q.rounded && q.dither {
				r := q.noise.Uint64()
				v += int64(r>>(64-fraction)) - int64(r&below)
			}
			v = (v + 1<<(fraction-1)) >> fraction
			ints = append(ints, int(min(max(v, -q.full), q.full-1)+q.zero))
		}
	}
	q.ints = ints
	return ints
}

// clip brings x within ±1, and counts it if it was not.
func (q *quantizer) clip(x float64) float64 {
	if math.Abs(x) <= 1 {
		return x
	}
	if q.clipped++; math.IsNaN(x) {
		return 0
	}
	return min(max(x, -1), 1)
}
