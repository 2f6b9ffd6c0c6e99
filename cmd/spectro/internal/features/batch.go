package features

import (
	"context"
	"sync"

	"github.com/spectro/spectro/cmd/spectro/internal/archive"
	"github.com/spectro/spectro/spectral"
)

// maxClip is the most float32s, over all its signals, that a recording may have
// at any step and still go in a batch: 33 s at 16 kHz.
const maxClip = 1 << 19

// A clipStream keeps a short signal until its end, and then sends it to the GPU
// together with those of other files. A signal that proves long is streamed.
type clipStream struct {
	pipeline *Pipeline
	job      archive.Job
	most     int // this signal's share of maxClip
	clip     []float32
	stream   *spectral.FrameStream // nil while the signal is short
}

func (s *clipStream) Push(ctx context.Context, dst, chunk []float32) ([]float32, error) {
	if s.stream == nil {
		if s.clip = append(s.clip, chunk...); s.pipeline.fits(len(s.clip), s.most) {
			return dst, nil
		}
		s.stream, chunk, s.clip = s.pipeline.newStream(), s.clip, nil
	}
	return s.stream.Push(ctx, dst, chunk)
}

func (s *clipStream) Drain(ctx context.Context, dst []float32) ([]float32, bool, error) {
	if s.stream != nil {
		return s.stream.Drain(ctx, dst)
	}
	dst, err := s.Flush(ctx, dst)
	return dst, false, err
}

func (s *clipStream) Flush(ctx context.Context, dst []float32) (_ []float32, err error) {
	if s.stream == nil {
		var frames []float32
		s.job.Idle(func() { frames, err = s.pipeline.applyWithOthers(ctx, s.job, s.clip) })
		if err == nil {
			return append(dst, frames...), nil
		}
		// The fault may be another file's. The stream gives this one's own result, or error.
		s.stream = s.pipeline.newStream()
		if dst, err = s.stream.Push(ctx, dst, s.clip); err != nil {
			return dst, err
		}
	}
	return s.stream.Flush(ctx, dst)
}

// fits reports whether n samples, and what each step makes of them, are at most that many values.
func (p *Pipeline) fits(n, most int) bool {
	for _, step := range p.Steps {
		if n > most {
			return false
		}
		n = step.OutputLen(n)
	}
	return n <= most
}

// A queue gathers the clips that arrive while the device is busy, for its next batch.
type queue struct {
	mu      sync.Mutex
	open    *batch // the one that still takes clips
	running sync.Mutex
}

type batch struct {
	once  sync.Once
	clips [][]float32 // and then their results
	err   error
}

// applyWithOthers returns the frames of a clip, from a batch that all who wait in it share.
func (p *Pipeline) applyWithOthers(ctx context.Context, j archive.Job, clip []float32) ([]float32, error) {
	q := &p.queue
	q.mu.Lock()
	if q.open == nil {
		q.open = new(batch)
	}
	b, i := q.open, len(q.open.clips)
	b.clips = append(b.clips, clip)
	q.mu.Unlock()

	b.once.Do(func() {
		q.running.Lock()
		defer q.running.Unlock()
		q.mu.Lock()
		q.open = nil
		q.mu.Unlock()
		if len(b.clips) > 1 {
			j.Verbosef("a batch of %d clips", len(b.clips))
		}
		for _, step := range p.Steps {
			results := make([][]float32, len(b.clips))
			for i, x := range b.clips {
				results[i] = make([]float32, step.OutputLen(len(x)))
			}
			if b.err = step.ApplyBatch(ctx, results, b.clips); b.err != nil {
				return
			}
			b.clips = results
		}
	})
	return b.clips[i], b.err
}
