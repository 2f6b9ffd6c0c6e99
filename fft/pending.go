package fft

import (
	"errors"

	"github.com/spectro/spectro/kernels"
)

// These stand in for parts of package kernels that are still to come.

func arenaLimit(*kernels.Device) int { return 1<<31 - 1 }

func overlaps(_, _ kernels.Buffer) bool { return false }

type permute struct {
	Dst, Src    kernels.Buffer
	Shape, Axes []int
}

func (permute) op() kernels.Op { return kernels.Fail(errors.New("fft: Permute is missing")) }
