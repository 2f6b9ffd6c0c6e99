package archive

import "testing"

func TestCacheKeepsOnlyThePlansUsedLast(t *testing.T) {
	var cache Cache[int, int]
	builds := map[int]int{}
	for round := range 2 * 100 {
		for _, key := range []int{-1, round % 100} {
			got, err := cache.Get(key, func() (int, error) {
				builds[key]++
				return key, nil
			})
			if got != key || err != nil {
				t.Fatalf("got %d and %v for %d", got, err, key)
			}
		}
	}
	if builds[-1] != 1 || builds[0] != 2 || len(cache.entries) != cachedPlans {
		t.Errorf("built the busy plan %d times and a rare one %d, and kept %d", builds[-1], builds[0], len(cache.entries))
	}
}
