package wavio

import (
	"cmp"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/spectral/internal/flacframe"
	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// Kinds of FLAC's metadata blocks, and the flag of the last.
const flacStreamInfo, flacPadding, flacComments, flacLastBlock = 0, 1, 4, 0x80

// flacSpeakersKey names the comment that overrides flacSpeakers, the speakers of each channel count.
const flacSpeakersKey = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK"

var flacSpeakers = [9]uint32{3: 0x7, 4: 0x33, 5: 0x37, 6: 0x3f, 7: 0x70f, 8: 0x63f}

// A flacDecoder decodes the packets that its scanner finds, several at once.
type flacDecoder struct {
	scanner   *flacScanner
	*flacRoom            // nil before the first batch, and at the end
	ready     []flacSlot // the part of batch that was not delivered
	next      int        // frames delivered of ready[0]
}

// A flacRoom is the memory that decoding takes. It goes from one file to the
// next, since clearing it anew is a fifth of the work on a short clip.
type flacRoom struct {
	workers []flacframe.Decoder
	batch   []flacSlot
}

var flacRooms = sync.Pool{New: func() any { return new(flacRoom) }}

// A flacSlot is a packet that owns its bytes, with its samples.
type flacSlot struct {
	flacPacket
	samples []int32 // channel after channel
	sound   bool
}

func openFLAC(s *source.Source, found *findings) (Info, pcm.Stream, error) {
	info := Info{Container: "FLAC", Encoding: FLAC}
	if h, bare := flacframe.ParseHeader(s.Peek(flacframe.LongestHeader)); bare {
		info.Rate, info.Channels, info.Bits = h.Rate, h.Channels, h.Bits
		if h.Rate == 0 || h.Bits == 0 {
			return info, nil, invalid("this is FLAC without its header, and the audio does not state its format")
		}
		found.warn(Recovered, "this is FLAC without its header; the format was taken from the audio")
	} else if err := readFLACHeader(s, &info, found); err != nil {
		return info, nil, err
	}
	if err := checkShape(info.Rate, info.Channels); err != nil {
		return info, nil, invalid("its FLAC header says %v", err)
	}
	if info.Frames == 0 {
		info.Frames = -1
	}
	m := &found.metadata
	m.Speakers = flacSpeakers[info.Channels]
	if mask, err := strconv.ParseUint(m.Get(flacSpeakersKey), 0, 32); err == nil {
		m.Speakers = uint32(mask)
		m.Set(flacSpeakersKey, "")
	}
	return info, &flacDecoder{scanner: newFLACScanner(s, info, found)}, nil
}

func readFLACHeader(s *source.Source, info *Info, found *findings) error {
	s.Skip(4)
	for last := false; !last; {
		h := s.Take(4)
		if len(h) < 4 {
			return invalid("it ends inside its FLAC header, after %d bytes", s.Pos)
		}
		kind, size := h[0]&^flacLastBlock, int(binary.BigEndian.Uint32(h)&0xffffff)
		last = h[0]&flacLastBlock != 0
		switch kind {
		case flacStreamInfo:
			if b := s.Peek(min(size, 18)); len(b) == 18 {
				x := binary.BigEndian.Uint64(b[10:])
				info.Rate, info.Channels, info.Bits = int(x>>44), int(x>>41&7)+1, int(x>>36&31)+1
				info.Frames = int64(x & (1<<36 - 1))
			}
		case flacComments:
			found.marked = s.Has(0, "\x07\x00\x00\x00"+markVendor)
			tagtext.Vorbis(s.Peek(min(size, tagtext.MostParsed)), found.metadata.Add)
		}
		if !s.Skip(int64(size)) {
			return invalid("it ends inside its FLAC header, after %d bytes", s.Pos)
		}
	}
	return nil
}

func (d *flacDecoder) SeekNear(frame int64) int64 {
	d.ready, d.next = nil, 0
	return d.scanner.seek(frame)
}

func (d *flacDecoder) Decode(dst pcm.Block) (int, error) {
	if len(d.ready) == 0 {
		if d.flacRoom == nil {
			d.flacRoom, _ = flacRooms.Get().(*flacRoom)
		}
		if d.decodeBatch(dst.Len() * dst.Channels()); len(d.ready) == 0 {
			flacRooms.Put(d.flacRoom)
			d.flacRoom, d.ready = nil, nil
			return 0, io.EOF
		}
	}
	p := &d.ready[0]
	n := int(min(int64(dst.Len()), p.frames-int64(d.next)))
	if !p.sound {
		dst.Slice(0, n).Clear()
		d.scanner.warnDamaged(p.start)
	}
	for c := 0; c < dst.Channels() && p.sound; c++ {
		src := p.samples[c*p.header.Frames+d.next:][:n]
		if dst.Exact == nil {
			narrowInts(dst.Narrow[c][:n], src)
			continue
		}
		for i, v := range src {
			dst.Exact[c][i] = float64(v) * 0x1p-31
		}
	}
	if d.next += n; int64(d.next) == p.frames {
		d.ready, d.next = d.ready[1:], 0
	}
	return n, nil
}

func narrowInts(dst []float32, src []int32) {
	if littleEndian := binary.NativeEndian.Uint16([]byte{1, 0}) == 1; littleEndian {
		vec.Int32(dst, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(src))), 4*len(src)))
		return
	}
	for i, v := range src {
		dst[i] = float32(v) * 0x1p-31
	}
}

// decodeBatch decodes packets for about the given number of samples.
func (d *flacDecoder) decodeBatch(samples int) {
	// A worker's share takes some 0.3 ms, against the tens of microseconds of waking it.
	const share, mostWorkers, mostPackets = 64 << 10, 16, 1024
	workers := min(runtime.GOMAXPROCS(0), mostWorkers)
	n, total := 0, 0
	for ; total < min(samples, 2*workers*share) && n < mostPackets; n++ {
		p, ok := d.scanner.next()
		if !ok {
			break
		}
		if n == len(d.batch) {
			d.batch = append(d.batch, flacSlot{})
		}
		slot, size := &d.batch[n], p.header.Frames*p.header.Channels
		p.bytes = append(slot.bytes[:0], p.bytes...)
		slot.flacPacket, slot.samples = p, slices.Grow(slot.samples[:0], size)[:size]
		total += cmp.Or(size, share)
	}
	d.ready, workers = d.batch[:n], max(1, min(workers, total/share))
	for len(d.workers) < workers {
		d.workers = append(d.workers, flacframe.Decoder{})
	}
	var taken atomic.Int64
	work := func(w *flacframe.Decoder) {
		for i := taken.Add(1) - 1; i < int64(n); i = taken.Add(1) - 1 {
			p := &d.ready[i]
			if p.sound = len(p.bytes) > 0; p.sound {
				_, p.sound = w.Decode(p.samples, p.header, p.bytes)
			}
		}
	}
	var group sync.WaitGroup
	for i := 1; i < workers; i++ {
		group.Go(func() { work(&d.workers[i]) })
	}
	work(&d.workers[0])
	group.Wait()
}
