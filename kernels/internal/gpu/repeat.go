//go:build cgo

package gpu

import (
	"slices"

	"github.com/cogentcore/webgpu/wgpu"
)

// A recording is all that a batch's commands depend on.
//
// A command buffer can be submitted only once, and recording one is a fifth of
// a small call. So when a batch repeats the one before, its commands are recorded
// again at once, while the GPU works and the caller would only be waiting.
type recording struct {
	clear              Span
	from, to           *Staging
	uploads, downloads []Move
	steps              []step

	// again is those commands, or nil. It keeps what they use alive, so it goes when any of that is released.
	again *wgpu.CommandBuffer
}

func (r *recording) equals(b *Batch, steps []step) bool {
	return r.clear == b.Clear && r.from == b.From && r.to == b.To &&
		slices.Equal(r.uploads, b.Uploads) && slices.Equal(r.downloads, b.Downloads) && slices.Equal(r.steps, steps)
}

func (r *recording) set(b *Batch, steps []step) {
	drop(&r.again)
	r.clear, r.from, r.to = b.Clear, b.From, b.To
	r.uploads, r.downloads, r.steps = append(r.uploads[:0], b.Uploads...), append(r.downloads[:0], b.Downloads...), append(r.steps[:0], steps...)
}
