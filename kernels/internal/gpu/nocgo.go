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
	Device  struct{ Adapter Adapter }
	Page    struct{}
	Staging struct{}
	Fence   struct{}
)

func Adapters() ([]Adapter, error)                               { return nil, errNoCgo }
func Open(func([]Adapter) ([]int, error), bool) (*Device, error) { return nil, errNoCgo }

func (*Device) Close()                                         {}
func (*Device) NewPage(int) *Page                              { return nil }
func (*Device) Commit(context.Context, []Span) error           { return errNoCgo }
func (*Device) TryTrim() bool                                  { return true }
func (*Device) Compile(context.Context, []Dispatch) error      { return errNoCgo }
func (*Device) Pipelines() int                                 { return 0 }
func (*Device) LimitPipelines(int)                             {}
func (*Device) Submit(context.Context, *Batch) (*Fence, error) { return nil, errNoCgo }
func (*Device) Wait(context.Context, *Fence) error             { return errNoCgo }
func (*Page) Len() int                                         { return 0 }
func (*Page) Release()                                         {}
func (*Staging) Return()                                       {}
func (*Staging) Use(context.Context, func([]float32)) error    { return errNoCgo }

func (*Device) Borrow(context.Context, Direction, int, int) (*Staging, error) {
	return nil, errNoCgo
}
