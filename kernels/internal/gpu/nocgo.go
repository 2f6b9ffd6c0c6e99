//go:build !cgo

//nolint:revive // The declarations are documented in the files that need cgo.
package gpu

import (
	"context"
	"errors"
)

// Without cgo, Open fails, so nothing else in this file is ever called.

var errNoCgo = errors.New("this program was built without cgo; rebuild it with CGO_ENABLED=1 and a C compiler")

type (
	Device   struct{ Adapter Adapter }
	Pipeline struct{}
	Staging  struct{}
	Fence    struct{}
)

func Adapters() ([]Adapter, error)  { return nil, errNoCgo }
func Open(Options) (*Device, error) { return nil, errNoCgo }

func (*Device) Close()                                      {}
func (*Device) Grow(int, int) error                         { return errNoCgo }
func (*Device) Write(int, []float32) error                  { return errNoCgo }
func (*Device) Compile(string) (*Pipeline, error)           { return nil, errNoCgo }
func (*Device) Submit(*Batch) (*Fence, error)               { return nil, errNoCgo }
func (*Device) Wait(context.Context, *Fence) error          { return errNoCgo }
func (*Pipeline) Release()                                  {}
func (*Staging) Return()                                    {}
func (*Staging) Use(context.Context, func([]float32)) error { return errNoCgo }

func (*Device) Borrow(context.Context, Direction, int, int) (*Staging, error) {
	return nil, errNoCgo
}
