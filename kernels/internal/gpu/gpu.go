// Package gpu is the only importer of the WebGPU binding. It offers pages of
// float32s, compute shaders over spans of them, and staging buffers, and keeps
// its callers clear of the calls that make the binding abort the process
// (docs/binding.md lists them).
//
// Everything here is safe for concurrent use. One lock covers every call into
// the binding; no wait for the GPU holds it, and a wait for it ends with its
// context. Sizes and addresses count float32s unless their names say bytes.
package gpu

import (
	"errors"
	"unique"
)

var (
	// ErrClosed is what every call returns once the device has been closed.
	ErrClosed = errors.New("the GPU device is closed")
	// ErrOutOfMemory means that the driver refused an allocation.
	ErrOutOfMemory = errors.New("the GPU driver is out of memory")
	// ErrCompile means that a shader was refused. Nothing of its batch has been submitted.
	ErrCompile = errors.New("does not compile")
)

// ParamWords is the size of one dispatch's uniform parameters, in 32-bit words.
const ParamWords = 64

// Adapter describes a GPU, or a driver that imitates one.
type Adapter struct {
	Index          int // in Adapters
	Name           string
	API            string // Vulkan, Metal or D3D12
	Vendor         int    // its PCI id
	Software       bool
	Discrete       bool // it has memory of its own
	BufferBytes    int  // the largest page
	WorkgroupBytes int
	Invocations    int // in one workgroup
	Bindings       int // of storage, in one shader
}

// A Shader is WGSL whose entry point is main. In group 0, binding 0 is its
// uniform parameters, and the next Bindings are read_write storage.
type Shader struct {
	Name     string
	Source   unique.Handle[string]
	Bindings int
}

// A Span is N float32s of a page.
type Span struct {
	Page    *Page
	Addr, N int
}

// A Move is a copy between a span and an offset in a staging buffer.
type Move struct {
	Staging int
	Span
}

// A Write puts Data at the start of a span. It is slower than a staging buffer, but waits for nothing.
type Write struct {
	To   Span
	Data []float32
}

// A Dispatch runs Groups workgroups of a shader. Beyond 65,535 they are
// folded into two dimensions, which may add spare ones.
type Dispatch struct {
	Shader *Shader
	Groups int
}

// A Batch is one submit. Its parts, any of which may be empty, happen in this order.
type Batch struct {
	Writes []Write
	Clear  Span

	From    *Staging
	Uploads []Move

	Dispatches []Dispatch
	Params     []uint32 // ParamWords for each dispatch
	// Bindings has a span for each binding of each dispatch. Each starts on a
	// multiple of 256 bytes, or is the zero Span if the shader never touches it.
	Bindings []Span

	To        *Staging
	Downloads []Move
}

// Direction says which way a staging buffer carries data.
type Direction int

// The directions.
const (
	Up   Direction = iota // to a page
	Down                  // from one
)
