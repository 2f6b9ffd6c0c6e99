package kernels

import (
	"errors"
	"reflect"
)

// An Op is a piece of work that any device can run: one of this package's op
// structs, or a pointer to one. Ops are plain data and may be reused.
type Op interface {
	// check validates the op's fields and declares every buffer it uses.
	check(c *checker) error
	// onCPU does the work. It is called only after check has passed.
	onCPU(c *cpuRun) error
	// onGPU appends the passes that do the work, likewise after check.
	onGPU(g *gpuPlan) error
}

// Sequence is an Op made of ops, which run in order.
type Sequence []Op

func (s Sequence) check(c *checker) error { return c.all(s) }

func (s Sequence) onCPU(c *cpuRun) error {
	for _, op := range s {
		if err := c.execute(op); err != nil {
			return err
		}
	}
	return nil
}

func (s Sequence) onGPU(g *gpuPlan) error {
	for _, op := range s {
		if err := op.onGPU(g); err != nil {
			return err
		}
	}
	return nil
}

// Fail returns an Op that makes the Run or Compile it is given to return err.
// It lets a function that builds an op report bad arguments without a second result.
func Fail(err error) Op {
	if err == nil {
		err = errors.New("kernels: Fail was given a nil error")
	}
	return failedOp{err}
}

type failedOp struct{ err error }

func (f failedOp) check(*checker) error { return f.err }
func (f failedOp) onCPU(*cpuRun) error  { return f.err }
func (f failedOp) onGPU(*gpuPlan) error { return f.err }

// isNilOp reports whether op is nil or a nil pointer.
func isNilOp(op Op) bool {
	v := reflect.ValueOf(op)
	return op == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

// opValue returns the op that op points to, or else op itself.
func opValue(op Op) Op { return reflect.Indirect(reflect.ValueOf(op)).Interface().(Op) }

func opName(op Op) string { return reflect.TypeOf(opValue(op)).Name() }
