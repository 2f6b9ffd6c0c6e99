package audio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sort"
	"sync"

	"github.com/spectro/spectro/spectral/internal/mp3frame"
	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
	"github.com/spectro/spectro/spectral/wavio"
)

// An mp3Stream finds MP3's packets, which the format calls frames, and decodes runs of them at once.
type mp3Stream struct {
	owner *Reader
	src   *source.Source
	first mp3frame.Header
	mp3Place
	marks []mp3Place

	packets []mp3frame.Frame // the lead, and then those being delivered
	kept    []span           // of each packet after the lead
	workers []mp3frame.Decoder
	queue   pcm.Queue
}

// A span is the part of a packet's frames that belongs to the recording.
type span struct{ from, to int }

// trim returns the span of n frames that start at the given one, without those before skip and those from..to.
func trim(start int64, n int, skip, from, to int64) span {
	within := func(frame int64) int { return int(min(max(frame-start, 0), int64(n))) }
	s := span{within(skip), n}
	if start < to {
		s.to = max(s.from, within(from))
	}
	return s
}

// An mp3Place is the scanner's state between packets.
type mp3Place struct {
	pos, frame int64
	reservoir  mp3frame.Reservoir
	// Since the encoder's last header: the frames so far, and what it says of them.
	decoded, delay, padding, declared int64
}

// mp3Run is how many packets a worker decodes at a time. Two more lead up to them.
const mp3Run = 32

// findMP3 returns where in the next most bytes a run of packets starts, or -1.
func findMP3(s *source.Source, most, run int) int {
	for at := 0; ; at++ {
		b := s.Peek(most)
		n := bytes.IndexByte(b[min(at, len(b)):], 0xff)
		if n < 0 {
			return -1
		}
		at += n
		var first mp3frame.Header
		for next, count := at, 0; ; count++ {
			b = s.Peek(next + mp3frame.HeaderSize)
			h, ok := mp3frame.ParseHeader(b[min(next, len(b)):])
			if count == 0 {
				first = h
			}
			if ends := len(b) == next || source.HasAt(b, next, "TAG"); count == run || ends && (count > 1 || at == 0) {
				return at
			} else if !ok || h.Rate != first.Rate {
				break
			}
			next += h.Size
		}
	}
}

// openMP3 opens the packets that start offset bytes ahead.
func (r *Reader) openMP3(s *source.Source, offset int) error {
	if len(bytes.Trim(s.Take(offset), "\x00")) > 0 {
		r.warn(wavio.Recovered, "%d bytes before the first MP3 frame were skipped", offset)
	}
	m := &mp3Stream{owner: r, src: s, packets: make([]mp3frame.Frame, mp3frame.Lead)}
	m.first, _ = mp3frame.ParseHeader(s.Peek(mp3frame.HeaderSize))
	r.info = Info{Container: "MP3", Encoding: "mp3", Rate: float64(m.first.Rate), Channels: m.first.Channels, Frames: -1}
	if m.readEncoderHeader(m.first, s.Peek(m.first.Size)) {
		s.Skip(int64(m.first.Size))
		// An encoder's header may differ from its audio in the channels.
		if h, ok := mp3frame.ParseHeader(s.Peek(mp3frame.HeaderSize)); ok {
			r.info.Channels = h.Channels
		}
	}
	m.pos = s.Pos
	m.marks = []mp3Place{m.mp3Place}
	if m.declared > 0 {
		r.info.Frames = max(0, m.declared-m.padding-m.delay)
	} else if s.Seekable() {
		r.info.Frames, r.info.Exact = m.SeekNear(math.MaxInt64), true
		m.SeekNear(0)
	}
	return r.start(s, m)
}

// readEncoderHeader reports whether the packet b holds a Xing or VBRI header in place of audio.
// LAME's extension of that says how much the encoder added at each end.
func (m *mp3Stream) readEncoderHeader(h mp3frame.Header, b []byte) bool {
	const hasCount, hasTable, decoderDelay, vbriAt = 1, 4, 529, 36
	at := mp3frame.HeaderSize + h.SideSize()
	xing := source.HasAt(b, at, "Xing") || source.HasAt(b, at, "Info")
	if !xing && !source.HasAt(b, vbriAt, "VBRI\x00\x01") {
		return false
	}
	m.decoded, m.delay, m.padding, m.declared = 0, 0, 0, 0
	if b = append(slices.Clone(b[at:]), make([]byte, 160)...); !xing {
		return true
	}
	flags := b[7]
	if flags&hasCount != 0 {
		m.declared = int64(binary.BigEndian.Uint32(b[8:])) * int64(h.Samples)
	}
	lame := b[8+4*bits.OnesCount8(flags&15)+24*int(flags&hasTable):]
	if name := string(lame[:4]); name == "LAME" || name == "Lavf" || name == "Lavc" {
		both := int64(binary.BigEndian.Uint32(lame[20:]))
		m.delay, m.padding = both>>12&0xfff+decoderDelay, max(0, both&0xfff-decoderDelay)
	}
	return true
}

// next puts the next packet in f, unless that is nil, and returns the part of it to keep.
func (m *mp3Stream) next(f *mp3frame.Frame) (span, bool) {
	const markEvery = 512 << 10
	s := m.src
	if s.Seekable() && m.pos >= m.marks[len(m.marks)-1].pos+markEvery {
		m.marks = append(m.marks, m.mp3Place)
	}
	for {
		h, ok := mp3frame.ParseHeader(s.Peek(mp3frame.HeaderSize))
		if !ok || h.Rate != m.first.Rate || len(s.Peek(h.Size)) < h.Size {
			if !m.recover(ok && h.Rate == m.first.Rate) {
				return span{}, false
			}
			continue
		}
		b := s.Take(h.Size)
		if m.pos = s.Pos; m.readEncoderHeader(h, b) {
			m.owner.warn(wavio.Recovered, "the file is several MP3 streams joined, the second after %s; all were read", m.owner.length(m.frame))
			continue
		}
		m.reservoir.Take(f, h, b)
		kept := trim(m.decoded, h.Samples, m.delay, m.declared-m.padding, m.declared)
		m.decoded, m.frame = m.decoded+int64(h.Samples), m.frame+int64(kept.to-kept.from)
		return kept, true
	}
}

// recover moves past tags and damage to the next packet, and reports whether there is one.
func (m *mp3Stream) recover(cut bool) bool {
	const window = 16 << 10
	r, s := m.owner, m.src
	if tagtext.SkipID3(s, func(string, string) {}) {
		return true
	}
	head := s.Peek(8)
	cut = cut || len(head) > 0 && len(head) < mp3frame.HeaderSize && head[0] == 0xff
	tagged := source.HasAt(head, 0, "TAG") || source.HasAt(head, 0, "APETAGEX") || source.HasAt(head, 0, "LYRICSBE")
	filled := false
	for at := -1; at < 0 && !s.AtEnd(); {
		size := window
		if at = findMP3(s, window, 3); at >= 0 {
			size = at
		}
		filled = len(bytes.Trim(s.Take(size), "\x00")) > 0 || filled
	}
	h, more := mp3frame.ParseHeader(s.Peek(mp3frame.HeaderSize))
	switch {
	case more && h.Rate != m.first.Rate:
		r.warn(wavio.Unread, "after %s the MP3 audio changes to %d Hz; that part was not read", r.length(m.frame), h.Rate)
		return false
	case more && !tagged:
		r.warn(wavio.Recovered, "damaged MP3 audio was skipped, first after %s", r.length(m.frame))
		m.reservoir, m.declared = mp3frame.Reservoir{}, 0
	case !more && s.Err == nil && (cut || s.Shrunk || m.decoded < m.declared || filled && !tagged && m.declared == 0):
		r.warn(wavio.Truncated, "the recording is cut short or damaged after %s", r.length(m.frame))
	}
	return more
}

func (m *mp3Stream) SeekNear(frame int64) int64 {
	// The packets that lead up to the frame must be read too.
	from := frame - int64((mp3frame.Lead+1)*m.first.Samples)
	i := max(1, sort.Search(len(m.marks), func(i int) bool { return m.marks[i].frame > from }))
	if mark := m.marks[i-1]; m.frame > from || m.frame < mark.frame {
		m.mp3Place = mark
	}
	m.src.MoveTo(m.pos)
	m.packets, m.kept, m.queue.Stop = m.packets[:mp3frame.Lead], nil, 0
	clear(m.packets)
	for ok := true; ok && m.frame+int64(m.first.Samples) <= frame; {
		if m.frame < from-int64(m.first.Samples) {
			_, ok = m.next(nil)
			continue
		}
		m.packets[0], m.packets[1] = m.packets[1], m.packets[0]
		_, ok = m.next(&m.packets[1])
	}
	return m.frame
}

func (m *mp3Stream) Decode(dst pcm.Block) (int, error) {
	return m.queue.Drain(dst, func() error {
		if len(m.kept) == 0 {
			m.decodeRuns(dst.Len())
		}
		if len(m.kept) == 0 {
			return io.EOF
		}
		// Deliver as many packets as have nothing trimmed between them.
		each, q := m.first.Samples, &m.queue
		start := (len(m.packets) - mp3frame.Lead - len(m.kept)) * each
		n := 1
		for n < len(m.kept) && m.kept[n-1].to == each && m.kept[n].from == 0 {
			n++
		}
		q.Next, q.Stop, m.kept = start+m.kept[0].from, start+(n-1)*each+m.kept[n-1].to, m.kept[n:]
		return nil
	})
}

// decodeRuns decodes a run for each worker, but not many more frames than are wanted.
func (m *mp3Stream) decodeRuns(wanted int) {
	const lead, mostWorkers = mp3frame.Lead, 16
	each, start := m.first.Samples, m.frame
	for i, last := 0, len(m.packets)-lead; i < lead; i++ {
		m.packets[i], m.packets[last+i] = m.packets[last+i], m.packets[i]
	}
	runs := min(runtime.GOMAXPROCS(0), mostWorkers, 1+wanted/(mp3Run*each))
	m.packets, m.kept = slices.Grow(m.packets[:lead], runs*mp3Run)[:lead+runs*mp3Run], nil
	for i := range m.packets[lead:] {
		kept, ok := m.next(&m.packets[lead+i])
		if !ok {
			m.packets = m.packets[:lead+i]
			break
		}
		m.kept = append(m.kept, kept)
	}
	m.queue.Reset(m.owner.info.Channels, len(m.kept)*each)
	m.queue.Stop, runs = 0, (len(m.kept)+mp3Run-1)/mp3Run
	for len(m.workers) < runs {
		m.workers = append(m.workers, mp3frame.Decoder{})
	}
	damaged := make([]int, runs)
	var group sync.WaitGroup
	for i := runs - 1; i >= 0; i-- {
		from, to := i*mp3Run, min((i+1)*mp3Run, len(m.kept))
		work := func() {
			damaged[i] = m.workers[i].Decode(pcm.Cut(m.queue.Channels, from*each, to*each), m.packets[from:lead+to])
		}
		if i > 0 {
			group.Go(work)
		} else {
			work()
		}
	}
	group.Wait()
	for i, at := range damaged {
		if at >= 0 {
			m.owner.warn(wavio.Recovered, "damaged MP3 frames were read as silence, the first near %.3f s",
				float64(start+int64((i*mp3Run+at-lead)*each))/m.owner.info.Rate)
		}
	}
}
