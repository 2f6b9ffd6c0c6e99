package bench

import (
	"math"
	"math/rand/v2"
)

// drawnLengths returns lengths that nobody chose, spread evenly in log n from 2^6 to 2^20:
// ten with no factor above 7, ten primes, and ten others with a factor above 13.
func drawnLengths() []int {
	rng := rand.New(rand.NewPCG(1, 1))
	var lengths []int
	for _, wanted := range []func(n, largest int) bool{
		func(_, largest int) bool { return largest <= 7 },
		func(n, largest int) bool { return largest == n },
		func(n, largest int) bool { return largest > 13 && largest < n },
	} {
		for i := range 10 {
			n := int(math.Exp2(6 + 1.4*(float64(i)+rng.Float64())))
			for !wanted(n, largestFactor(n)) {
				n++
			}
			lengths = append(lengths, n)
		}
	}
	return lengths
}

func largestFactor(n int) int {
	for p := 2; p*p <= n; p++ {
		for n%p == 0 && n > p {
			n /= p
		}
	}
	return n
}
