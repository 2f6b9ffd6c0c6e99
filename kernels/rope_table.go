package kernels

import (
	"cmp"
	"fmt"
	"math"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// A RoPETable describes the angles of [RoPE]: pair p turns through
// position · Base^(−2p/FreqDim) radians. Its methods compute them in float64.
type RoPETable struct {
	Positions int     // the rows, for positions from 0
	RotaryDim int     // twice the pairs in a row
	Base      float64 // at least 1; 0 means 10000
	FreqDim   int     // 0 means RotaryDim
}

// Build returns the tables for RoPE's Cos and Sin, each Positions rows of
// RotaryDim/2 values.
func (t RoPETable) Build() (cos, sin []float32, err error) {
	if err := t.check(); err != nil {
		return nil, nil, err
	}
	n := t.Positions * t.RotaryDim / 2
	cos, sin = make([]float32, n), make([]float32, n)
	t.each(func(i int, c, s float32) { cos[i], sin[i] = c, s })
	return cos, sin, nil
}

// BuildCosSin returns the table for RoPE's CosSin: Positions rows of RotaryDim/2
// pairs of a cosine and a sine.
func (t RoPETable) BuildCosSin() ([]float32, error) {
	if err := t.check(); err != nil {
		return nil, err
	}
	table := make([]float32, t.Positions*t.RotaryDim)
	t.each(func(i int, c, s float32) { table[2*i], table[2*i+1] = c, s })
	return table, nil
}

func (t RoPETable) each(set func(i int, cos, sin float32)) {
	if t.Positions == 0 {
		return
	}
	steps := t.steps()
	for i := range t.Positions * len(steps) {
		sin, cos := math.Sincos(float64(i/len(steps)) * steps[i%len(steps)])
		set(i, float32(cos), float32(sin))
	}
}

// steps returns the radians that each pair turns from one position to the next.
func (t RoPETable) steps() []float64 {
	steps := make([]float64, t.RotaryDim/2)
	for p := range steps {
		steps[p] = math.Pow(cmp.Or(t.Base, 10000), -2*float64(p)/float64(cmp.Or(t.FreqDim, t.RotaryDim)))
	}
	return steps
}

func (t RoPETable) check() error {
	err := t.checkAngles()
	switch {
	case err != nil:
		return fmt.Errorf("kernels: RoPETable: %w", err)
	case t.Positions < 0:
		return fmt.Errorf("kernels: RoPETable: Positions is %d; it cannot be negative", t.Positions)
	case t.RotaryDim == 0:
		return fmt.Errorf("kernels: RoPETable: RotaryDim is %d; it must be given, and is often the size of a head", t.RotaryDim)
	case t.Positions > memory.MachineLen()/2/t.RotaryDim:
		return fmt.Errorf("kernels: RoPETable: %d positions of %d values need more than half this machine's memory; RoPE's Base needs no table",
			t.Positions, t.RotaryDim)
	}
	return nil
}

// checkAngles checks the fields that RoPE has too.
func (t RoPETable) checkAngles() error {
	switch {
	case t.RotaryDim < 0 || t.RotaryDim%2 != 0:
		return fmt.Errorf("RotaryDim is %d; it must be even and not negative", t.RotaryDim)
	case t.FreqDim < 0:
		return fmt.Errorf("FreqDim is %d; it cannot be negative", t.FreqDim)
	case t.Base != 0 && !(t.Base >= 1 && t.Base <= math.MaxFloat64):
		return fmt.Errorf("the Base is %v; it must be finite and at least 1", t.Base)
	}
	return nil
}
