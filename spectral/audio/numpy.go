package audio

import (
	"io"
	"slices"
	"strings"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/npy"
	"github.com/spectro/spectro/spectral/wavio"
)

func (r *Reader) openNumPy(s *source.Source) error {
	h, err := npy.ReadHeader(s)
	if err != nil {
		return invalid("%s", strings.TrimPrefix(err.Error(), "npy: "))
	}
	// An axis of one says nothing about which of the others is time.
	shape := slices.DeleteFunc(slices.Clone(h.Shape), func(n int) bool { return n == 1 })
	if len(shape) > 2 {
		return invalid("the array's shape is %v; want frames, or frames × channels", h.Shape)
	}
	if r.cfg.Rate == 0 {
		return failure(ErrNoRate, "a NumPy array does not state one")
	}
	shape = append(shape, 1, 1)
	frames, signals, planar := shape[0], shape[1], h.Fortran
	if signals > wavio.MaxChannels && frames < signals {
		r.note("the array's shape is %v, so it is read as channels × frames", h.Shape)
		frames, signals, planar = signals, frames, !planar
	}
	kind, size := h.Type.Kind(), h.Type.Size()
	f := pcm.NumPy(kind, size, h.Type.BigEndian())
	switch {
	case kind == 'i' && size == 8:
		f.Scale = 1 // NumPy's default type holds counts, not samples of 64 bits
	case kind == 'u' && size < 8:
		f = pcm.New(pcm.Unsigned, size, f.BigEndian)
	}
	r.info = Info{Container: "NumPy", Rate: r.cfg.Rate, Channels: signals * size / f.Width, IQ: kind == 'c'}
	if !planar || signals == 1 {
		return r.startSamples(s, f, int64(frames))
	}
	if s, err = r.seekable(s); err != nil {
		return err
	}
	if s.Size-s.Pos < int64(h.Len())*int64(size) {
		return invalid("the array is cut short, and since it is stored channel after channel, one is missing")
	}
	r.setFormat(f)
	r.info.Frames, r.info.Exact = int64(frames), true
	return r.start(s, &planarStream{owner: r, src: s, start: s.Pos, size: size})
}

// A planarStream reads signals that are stored one after another.
type planarStream struct {
	owner        *Reader
	src          *source.Source
	start, frame int64
	size         int // of an element, which holds two channels if it is complex
}

func (p *planarStream) Decode(dst pcm.Block) (int, error) {
	r := p.owner
	n := int(min(int64(min(dst.Len(), 32<<10)), r.info.Frames-p.frame))
	parts := p.size / r.samples.Width
	for c := 0; c < dst.Channels() && n > 0; c += parts {
		var signal pcm.Block
		if dst.Exact != nil {
			signal.Exact = dst.Exact[c : c+parts]
		} else {
			signal.Narrow = dst.Narrow[c : c+parts]
		}
		p.src.MoveTo(p.start + (int64(c/parts)*r.info.Frames+p.frame)*int64(p.size))
		if r.samples.Decode(signal, p.src.Take(n*p.size)) < n {
			r.warn(wavio.Truncated, "the file became shorter while it was read, and ends after %s", r.length(p.frame))
			n = 0
		}
	}
	if p.frame += int64(n); n == 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (p *planarStream) SeekNear(frame int64) int64 {
	p.frame = min(frame, p.owner.info.Frames)
	return p.frame
}
