package survey

import (
	"math"
	"math/rand/v2"
	"testing"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.6g, want %.6g ± %g", what, got, want, tolerance)
	}
}

func noise(seed uint64, n int, deviation float64) []float32 {
	rng, x := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range x {
		x[i] = float32(deviation * rng.NormFloat64())
	}
	return x
}

// addChirp adds a sine that glides from one frequency to another, and fades over a tenth at each end.
func addChirp(x []float32, rate, start, seconds, from, to, amplitude float64) {
	for i := range int(seconds * rate) {
		t := float64(i) / rate
		fade := min(1, 10*t/seconds, 10*(1-t/seconds))
		x[int(start*rate)+i] += float32(amplitude * fade * math.Sin(2*math.Pi*t*(from+(to-from)*t/seconds/2)))
	}
}

func tone(rate, seconds, hz, amplitude float64) []float32 {
	x := make([]float32, int(math.Round(rate*seconds)))
	for i := range x {
		x[i] = float32(amplitude * math.Sin(2*math.Pi*hz*float64(i)/rate))
	}
	return x
}
