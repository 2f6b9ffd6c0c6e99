package kernels

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A CheckResult says how one family of kernels fared in [Device.SelfCheck].
type CheckResult struct {
	Name   string
	RelErr float64 // ‖GPU − CPU‖ / ‖CPU‖; +Inf if the GPU gave a NaN or no result
	Limit  float64 // the most that rounding explains
	Err    error   // nil if the kernels ran and RelErr is within Limit
}

// SelfCheck runs a small case of each family of kernels on the GPU and on the
// CPU and compares them, to catch a driver that miscompiles, or that skips the
// largest workgroups it claims to run. It takes some
// seconds, nearly all spent compiling. The error joins those of the results,
// so it is nil only if all passed. A CPU device has nothing to compare, and
// gives no results.
func (d *Device) SelfCheck(ctx context.Context) ([]CheckResult, error) {
	d, ctx = d.orDefault(), orBackground(ctx)
	if d.gpu == nil {
		return nil, d.cpu.Ready(ctx)
	}
	return d.selfCheck(ctx, checkCases())
}

func (d *Device) selfCheck(ctx context.Context, cases []checkCase) ([]CheckResult, error) {
	var results []CheckResult
	var failures []error
	for _, c := range cases {
		r := d.runCheck(ctx, c)
		if err := d.cpu.Ready(ctx); err != nil {
			return results, err
		}
		if results = append(results, r); r.Err != nil {
			failures = append(failures, fmt.Errorf("kernels: self-check of %s: %w", r.Name, r.Err))
		}
	}
	return results, errors.Join(failures...)
}

func (d *Device) runCheck(ctx context.Context, c checkCase) CheckResult {
	r := CheckResult{Name: c.name, RelErr: math.Inf(1), Limit: c.limit}
	// The GPU's output starts as NaNs, so that a value it never writes is noticed.
	got, want := slices.Repeat([]float32{float32(math.NaN())}, c.outputLen), make([]float32, c.outputLen)
	poison := Copy{Dst: Wrap(got), Src: Constant(got)}
	p, err := d.lower([]Op{poison, c.op(Wrap(got))})
	if r.Err = err; err == nil {
		r.Err = p.run(ctx, d) // unlike d.Run, this never falls back to the CPU
	}
	if r.Err != nil {
		return r
	}
	if r.Err = defaultDevice.Run(ctx, c.op(Wrap(want))); r.Err != nil {
		return r
	}
	var diff, norm float64
	for i, w := range want {
		delta := float64(got[i]) - float64(w)
		diff, norm = diff+delta*delta, norm+float64(w)*float64(w)
	}
	if !math.IsNaN(diff / norm) {
		r.RelErr = math.Sqrt(diff / norm)
	}
	if r.RelErr > r.Limit {
		r.Err = fmt.Errorf("the GPU's result differs from the CPU's by %.2g; rounding explains at most %.2g", r.RelErr, r.Limit)
	}
	return r
}
