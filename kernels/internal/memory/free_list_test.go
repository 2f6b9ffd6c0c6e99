package memory

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The model is a map of which aligned units are in use.
func TestFreeListAgainstAModel(t *testing.T) {
	const units = 200
	rng := rand.New(rand.NewPCG(1, 2))
	var f FreeList
	var live []hole
	inUse := make([]bool, units)
	span := func(h hole) []bool { return inUse[h.addr/Align:][:Padded(h.n)/Align] }
	longestFree := func() (longest int) {
		run := 0
		for _, used := range inUse {
			if run++; used {
				run = 0
			}
			longest = max(longest, run)
		}
		return longest * Align
	}
	for range 20000 {
		if len(live) > 0 && rng.IntN(9) < 4 {
			i := rng.IntN(len(live))
			f.Give(live[i].addr, live[i].n)
			clear(span(live[i]))
			live = slices.Delete(live, i, i+1)
			continue
		}
		n := 1 + rng.IntN(20*Align)
		addr, ok := f.Take(n, units*Align)
		if ok != (n <= longestFree()) {
			t.Fatalf("take(%d) gave %v with %d free in one piece", n, ok, longestFree())
		}
		if !ok {
			continue
		}
		taken := span(hole{addr, n})
		if addr%Align != 0 || slices.Contains(taken, true) {
			t.Fatalf("take(%d) gave %d, which is misaligned or in use", n, addr)
		}
		for i := range taken {
			taken[i] = true
		}
		live = append(live, hole{addr, n})
	}
	for _, h := range live {
		f.Give(h.addr, h.n)
	}
	if f.Top != 0 || f.Used != 0 || len(f.holes) != 0 {
		t.Errorf("with everything freed, the list is %+v", f)
	}
}
