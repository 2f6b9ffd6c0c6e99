package memory

import (
	"math"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"
)

// MachineLen returns the float32s that this process's memory could hold: the
// machine's, or its cgroup's if that is less. It is very large if neither is known.
var MachineLen = sync.OnceValue(func() int {
	cgroup, _ := memlimit.FromCgroup() // 0 without a limit, or without cgroups
	return smallestLimit(system.TotalMemory(), cgroup) / 4
})

// smallestLimit takes 0 to mean no limit.
func smallestLimit(a, b uint64) int { return int(min(a-1, b-1, math.MaxInt/2) + 1) }
