package audio

import (
	"errors"
	"io"
	"sort"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/wavio"
)

// An AudioMoth with a trigger stores a marker in place of each silence: 32 samples of
// +1 or −1 step, the bits of a count with the lowest first, and then zeros. The count
// is of blocks as long as the marker.
const (
	markerBits   = 32
	markerFrames = 256
	step16       = 0x1p-15
	// longestSilence, in blocks, is two days at the highest rate. A larger count is damage.
	longestSilence = 1 << 28
)

// A triggered stream puts the silence back.
type triggered struct {
	owner *Reader
	wav   *wavio.Reader
	gaps  []gap // of a file; all were found when it was opened
	err   error // what ended the stored samples

	buf    []float32
	ahead  []float32 // stored samples that were read and not used
	sound  int       // how many at its start are known to be no marker
	silent int64     // frames of silence that come first
}

// A gap is a silence, by where it ends.
type gap struct{ frames, end, storedEnd int64 }

func (r *Reader) expandTriggered(seekable bool) (pcm.Stream, error) {
	t := &triggered{owner: r, wav: r.wav, buf: make([]float32, 64<<10)}
	if r.info.Frames, r.info.Exact = -1, false; !seekable {
		return t, nil
	}
	var frames int64
	for t.advance() {
		if frames += t.silent + int64(t.sound); t.silent > 0 {
			t.gaps = append(t.gaps, gap{t.silent, frames, t.wav.Position() - int64(len(t.ahead))})
		}
		t.ahead, t.sound, t.silent = t.ahead[t.sound:], 0, 0
	}
	if !errors.Is(t.err, io.EOF) {
		return nil, t.err
	}
	r.info.Frames, r.info.Exact = frames, true
	t.SeekNear(0)
	return t, nil
}

// advance finds the next silence or sound, unless one is pending, and reports whether there is any.
func (t *triggered) advance() bool {
	if t.silent > 0 || t.sound > 0 {
		return true
	}
	if len(t.ahead) < 2*markerFrames && t.err == nil {
		kept := copy(t.buf, t.ahead)
		n, err := t.wav.Read([][]float32{t.buf[kept:]})
		t.ahead, t.err = t.buf[:kept+n], err
	}
	switch at, blocks := findMarker(t.ahead); {
	case at == 0:
		t.ahead, t.silent = t.ahead[markerFrames:], blocks*markerFrames
		t.owner.note("it is an AudioMoth's triggered recording, and the silence that it skips is put back")
	case at > 0:
		t.sound = at
	case t.err != nil:
		t.sound = len(t.ahead)
	case len(t.ahead) > markerFrames:
		t.sound = len(t.ahead) - markerFrames // a marker may start in the rest
	default:
		return t.advance()
	}
	return t.silent > 0 || t.sound > 0
}

// findMarker returns where the first whole marker in x is, or -1, and its count.
func findMarker(x []float32) (at int, blocks int64) {
	// One sample in 32 falls among a marker's bits, and the next among its zeros.
	for i := 0; i+markerBits < len(x); i += markerBits {
		if x[i] != step16 && x[i] != -step16 || x[i+markerBits] != 0 {
			continue
		}
		last := i
		for x[last+1] != 0 {
			last++
		}
		if at = last + 1 - markerBits; at >= 0 && at+markerFrames <= len(x) {
			if blocks = markerCount(x[at : at+markerFrames]); blocks > 0 && blocks <= longestSilence {
				return at, blocks
			}
		}
	}
	return -1, 0
}

func markerCount(x []float32) (blocks int64) {
	for i, v := range x {
		switch {
		case i < markerBits && v == step16:
			blocks |= 1 << i
		case i < markerBits && v != -step16, i >= markerBits && v != 0:
			return 0
		}
	}
	return blocks
}

func (t *triggered) Decode(dst pcm.Block) (int, error) {
	if !t.advance() {
		return 0, t.err
	}
	if n := int(min(t.silent, int64(dst.Len()))); n > 0 {
		dst.Slice(0, n).Clear()
		t.silent -= int64(n)
		return n, nil
	}
	n := dst.Put(0, t.ahead[:t.sound])
	t.ahead, t.sound = t.ahead[n:], t.sound-n
	return n, nil
}

func (t *triggered) SeekNear(frame int64) int64 {
	frame = min(frame, t.owner.info.Frames)
	t.ahead, t.sound, t.silent = nil, 0, 0
	stored, i := frame, sort.Search(len(t.gaps), func(i int) bool { return t.gaps[i].end-t.gaps[i].frames > frame })
	if i > 0 {
		g := t.gaps[i-1]
		stored, t.silent = g.storedEnd+max(0, frame-g.end), max(0, g.end-frame)
	}
	t.err = t.wav.SeekFrame(stored)
	return frame
}
