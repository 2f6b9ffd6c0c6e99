package kernels

import (
	"errors"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// These errors come wrapped with their particulars; test for them with errors.Is.
var (
	// ErrNoGPU means that the GPU back end was asked for and no adapter could be opened.
	ErrNoGPU = errors.New("no GPU")
	// ErrClosed means that the device has been closed.
	ErrClosed = memory.ErrClosed
	// ErrFreed means that a buffer has been freed.
	ErrFreed = memory.ErrFreed
	// ErrArenaFull means that the device has no room for a buffer or a run.
	// The same call may succeed once other buffers are freed.
	ErrArenaFull = memory.ErrArenaFull
)
