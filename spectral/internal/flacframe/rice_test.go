package flacframe

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spectro/spectro/internal/vec/vectest"
)

// riceCodes returns n numbers, and their codes after skip bits. A few are far longer than a window.
func riceCodes(rng *rand.Rand, n int, k, skip uint) (numbers []int64, b []byte, end uint) {
	put := func(bit uint64) {
		if end%8 == 0 {
			b = append(b, 0)
		}
		b[end/8] |= byte(bit&1) << (7 - end%8)
		end++
	}
	for range skip {
		put(rng.Uint64())
	}
	for range n {
		high, low := rng.Uint64N([]uint64{3, 3, 3, 3, 3, 20, 20, 150}[rng.IntN(8)]), rng.Uint64N(1<<k)
		for range high {
			put(0)
		}
		put(1)
		for i := k; i > 0; i-- {
			put(low >> (i - 1))
		}
		v := int64(high<<k | low)
		numbers = append(numbers, []int64{v / 2, -(v + 1) / 2}[v%2])
	}
	return numbers, b, end
}

func TestRiceCodes(t *testing.T) {
	vectest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for i := range uint(1240) {
			k, skip := i%31, rng.UintN(20)
			want, b, end := riceCodes(rng, rng.IntN(70), k, skip)
			r := bitReader{vectest.Fenced(t, vectest.End, append(b, make([]byte, i%2*20)...)), skip}
			const guard = 7
			got := append(make([]int64, len(want)), guard)
			if r.rice(got[:len(want)], k); !slices.Equal(got, append(want, guard)) || r.pos != end {
				t.Fatalf("k = %d: got %d up to bit %d, want %d up to %d", k, got, r.pos, want, end)
			}
			if r.rice(make([]int64, 200), k); !r.overrun() {
				t.Fatalf("k = %d: reading past the end went unnoticed", k)
			}
		}
	})
}
