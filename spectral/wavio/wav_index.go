package wavio

import (
	"sort"

	"github.com/spectro/spectro/spectral/internal/source"
)

// A wavIndex reads the audio of a file whose runs are known.
type wavIndex struct {
	src    *source.Source
	format *wavFormat
	found  *findings
	groups []runGroup
	frames int64

	group  int   // the run being read
	member int64 // within its group
}

// A runGroup is runs of one size at even distances, of which a receiver may write millions.
type runGroup struct {
	frame, pos          int64 // of the first
	size, stride, count int64
}

func (x *wavIndex) add(pos, size int64) {
	frames := x.format.frames(size)
	if frames == 0 {
		return
	}
	x.frames += frames
	if n := len(x.groups); n > 0 {
		if g := &x.groups[n-1]; g.size == size && (g.count == 1 || pos == g.pos+g.count*g.stride) {
			g.stride = (pos - g.pos) / g.count
			g.count++
			return
		}
	}
	x.groups = append(x.groups, runGroup{frame: x.frames - frames, pos: pos, size: size, count: 1})
}

func (x *wavIndex) read(n int) []byte {
	for x.group < len(x.groups) {
		g := x.groups[x.group]
		start := g.pos + x.member*g.stride
		x.src.MoveTo(max(x.src.Pos, start))
		if n := int(min(int64(n), start+g.size-x.src.Pos)); n > 0 {
			b := x.src.Take(n)
			if len(b) < n && x.src.Err == nil {
				x.found.warn(Truncated, "the file became shorter while it was read; it had %s", describeLength(x.frames, x.format.Rate))
			}
			return b
		}
		if x.member++; x.member == g.count {
			x.group, x.member = x.group+1, 0
		}
	}
	return nil
}

// seek goes to the start of the block that holds frame, or to the end, and returns its first frame.
func (x *wavIndex) seek(frame int64) int64 {
	if frame >= x.frames {
		x.group = len(x.groups)
		return x.frames
	}
	x.group = sort.Search(len(x.groups), func(i int) bool { return x.groups[i].frame > frame }) - 1
	g := x.groups[x.group]
	each, block := x.format.frames(g.size), int64(x.format.blockFrames)
	x.member = (frame - g.frame) / each
	blocks := (frame - g.frame) % each / block
	x.src.MoveTo(g.pos + x.member*g.stride + blocks*int64(x.format.blockSize))
	return g.frame + x.member*each + blocks*block
}
