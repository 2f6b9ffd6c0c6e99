package memory

import (
	"math"
	"testing"
)

func TestTheLesserKnownLimitHolds(t *testing.T) {
	for _, c := range [][3]uint64{{8 << 20, 1 << 20, 1 << 20}, {8 << 20, 0, 8 << 20}, {0, 1 << 20, 1 << 20}, {0, 0, math.MaxInt/2 + 1}} {
		if got := smallestLimit(c[0], c[1]); uint64(got) != c[2] {
			t.Errorf("a machine of %d bytes and a cgroup of %d give %d", c[0], c[1], got)
		}
	}
}
