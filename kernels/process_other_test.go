//go:build !linux

package kernels_test

import (
	"runtime"
	"runtime/debug"
	"testing"
)

// residentMB knows only Go's own heap here.
func residentMB(*testing.T) float64 {
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapInuse) / 1e6
}
