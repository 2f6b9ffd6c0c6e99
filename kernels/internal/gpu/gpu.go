// Package gpu is the only importer of the WebGPU binding. It offers one
// growable arena of float32s, compute pipelines over it, and staging buffers,
// and keeps its callers clear of the calls that make the binding abort the
// process (docs/architecture.md lists them).
//
// Everything here is safe for concurrent use. One lock covers every call into
// the binding, and no wait for the GPU holds it. Sizes and addresses count
// float32s unless their names say bytes.
package gpu

import "errors"

var (
	// ErrClosed is what every call returns once the device has been closed.
	ErrClosed = errors.New("the GPU device is closed")
	// ErrOutOfMemory means that the driver refused an allocation.
	ErrOutOfMemory = errors.New("the GPU driver is out of memory")
)

// ParamWords is the size of one dispatch's uniform parameters, in 32-bit words.
const ParamWords = 64

// Adapter describes a GPU, or a driver that imitates one.
type Adapter struct {
	Name           string
	API            string // Vulkan, Metal or D3D12
	Software       bool
	ArenaBytes     int // the largest storage binding
	WorkgroupBytes int
	Invocations    int // in one workgroup
}

// Options say which adapter Open takes and what it asks of it.
type Options struct {
	AllowSoftware bool
	DefaultLimits bool // WebGPU's default workgroup limits, in place of the adapter's
}

// A Move is N float32s to copy between a staging buffer and the arena.
type Move struct{ Staging, Arena, N int }

// A Span is N float32s of the arena.
type Span struct{ Arena, N int }

// A Dispatch runs Groups workgroups of a pipeline. Beyond 65,535 they are
// folded into two dimensions, which may add spare ones.
type Dispatch struct {
	Pipeline *Pipeline
	Groups   int
}

// A Batch is one submit. Its parts, any of which may be empty, happen in this order.
type Batch struct {
	Clear Span

	From    *Staging
	Uploads []Move

	Dispatches []Dispatch
	Params     []uint32 // ParamWords for each dispatch

	To        *Staging
	Downloads []Move
}

// Direction says which way a staging buffer carries data.
type Direction int

// The directions.
const (
	Up   Direction = iota // to the arena
	Down                  // from it
)
