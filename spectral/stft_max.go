package spectral

import (
	"errors"
	"fmt"

	"github.com/spectro/spectro/kernels"
)

// maxPooledSpan bounds the samples of a group of frames, which a stream holds at once.
const maxPooledSpan = 1 << 24

// NewMaxStream returns a stream whose rows are the greatest value of each bin
// over so many consecutive frames; the last row may cover fewer. The frames are
// pooled on the device. The plan's scale must not be [ScaleComplex].
func (p *STFT) NewMaxStream(frames int) *FrameStream {
	switch {
	case p.op == nil:
		return &FrameStream{}
	case p.cfg.Scale == ScaleComplex:
		return &FrameStream{unusable: errors.New("spectral: complex frames have no greatest; want ScaleMagnitude, ScalePower or ScaleDBFS")}
	case frames < 1 || frames > max(maxPooledSpan/p.cfg.Hop, 1):
		return &FrameStream{unusable: fmt.Errorf("spectral: a row is to pool %d frames; want 1 to %d", frames, max(maxPooledSpan/p.cfg.Hop, 1))}
	}
	job := p.frameJob
	job.group = frames
	job.op = func(dst kernels.Buffer, b frameBlock) kernels.Op {
		op := p.kernel(dst, b)
		op.Pool, op.Max = frames, true
		return op
	}
	return job.job().newStream()
}
