package audio

import (
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
	"github.com/spectro/spectro/spectral/wavio"
)

// An oggCodec is one logical stream's headers. A file may chain several.
type oggCodec interface {
	format() oggFormat
	// frames returns how many a packet gives. state belongs to the codec, and is 0 at the start and after a loss.
	frames(packet []byte, state *int) int
	// newDecoder returns what turns packets into interleaved samples, which last until its next call.
	newDecoder() func(packet []byte) ([]float32, error)
}

type oggFormat struct {
	name           string
	rate, channels int
	delay          int64 // frames at the start that are not the recording's
	settling       int64 // frames after which a decoder that starts anywhere agrees with one that read all
	order          []int // the stored channel of each of ours, or nil
	speakers       uint32
}

// An oggStream gives packets their places by their own lengths, and uses the pages'
// counts only to trim the ends and to measure a loss. Reading and seeking both do so.
type oggStream struct {
	owner *Reader
	pager oggPager
	oggPlace
	marks   []oggPlace
	pending []oggPacket // of the last page

	decoding oggCodec
	decode   func([]byte) ([]float32, error)
	queue    pcm.Queue
}

// An oggPlace is the scanner's state between pages.
type oggPlace struct {
	pos, frame     int64
	codec          oggCodec
	state          int
	serial, number uint32 // of the last page
	partial        []byte
	granule        int64 // of the last page that had one, or -1
	decoded        int64 // frames of this logical stream so far
	ended          bool
}

// An oggPacket is a stretch of audio. One that was lost has no codec.
type oggPacket struct {
	codec  oggCodec
	bytes  []byte
	start  int64
	frames int
	kept   span
}

func (r *Reader) openOgg(s *source.Source) error {
	o := &oggStream{owner: r, pager: oggPager{src: s}}
	page, _, ok := o.pager.next()
	if !ok || !page.first {
		return invalid("this is Ogg, but its header is missing or damaged")
	}
	if err := o.startLink(page, r.metadata.Add); err != nil {
		return err
	}
	f := o.codec.format()
	r.info = Info{Container: "Ogg", Encoding: f.name, Rate: float64(f.rate), Channels: f.channels, Frames: -1}
	r.metadata.Speakers = f.speakers
	o.marks = []oggPlace{o.oggPlace}
	if s.Seekable() {
		r.info.Frames = o.promised()
	}
	return r.start(s, o)
}

// promised returns the length that the last page gives, or -1.
func (o *oggStream) promised() int64 {
	const longestPage = 65307
	s, frames := o.pager.src, int64(-1)
	s.MoveTo(max(o.pos, s.Size-longestPage))
	for page, _, ok := o.pager.next(); ok; page, _, ok = o.pager.next() {
		if page.serial == o.serial && page.granule > 0 {
			frames = page.granule - o.codec.format().delay
		}
	}
	s.MoveTo(o.pos)
	// A recording of a broadcast counts from the broadcast's start.
	const mostFramesAByte = 1000
	if frames < 0 || frames/mostFramesAByte > s.Size {
		return -1
	}
	return frames
}

// startLink reads the headers of the logical stream that page starts.
func (o *oggStream) startLink(page oggPage, addTag func(key, value string)) error {
	want, open := 3, openVorbis
	switch {
	case source.HasAt(page.body, 0, "OpusHead"):
		want, open = 2, openOpus
	case source.HasAt(page.body, 0, "\x7fFLAC"):
		return foreignError{"Ogg FLAC"}
	case !source.HasAt(page.body, 0, "\x01vorbis"):
		return foreignError{"Ogg with video or another codec"}
	}
	place := oggPlace{frame: o.frame, serial: page.serial, granule: -1}
	var headers [][]byte
	for {
		if page.serial == place.serial {
			var whole [][]byte
			whole, place.partial = page.packets(place.partial, tagtext.MostParsed)
			if headers, place.number, place.ended = append(headers, whole...), page.number, page.last; len(headers) >= want {
				break
			}
		}
		next, skipped, ok := o.pager.next()
		if page = next; !ok || skipped > 0 {
			return invalid("its Ogg headers are cut short or damaged")
		}
	}
	if len(headers) > want {
		return foreignError{"Ogg with audio on a header's page"}
	}
	var err error
	if place.codec, err = open(headers, addTag); err != nil {
		return err
	}
	place.pos = o.pager.src.Pos
	o.oggPlace = place
	return nil
}

// scanPage puts the packets of the next page of audio in pending, and reports false at the end.
func (o *oggStream) scanPage() bool {
	const markEvery = 256 << 10
	r, s := o.owner, o.pager.src
	if s.Seekable() && o.pos >= o.marks[len(o.marks)-1].pos+markEvery && len(o.partial) < 8<<10 {
		o.marks = append(o.marks, o.oggPlace)
		o.marks[len(o.marks)-1].partial = slices.Clip(o.partial)
	}
	for lost := int64(0); ; {
		page, skipped, ok := o.pager.next()
		switch lost += skipped; {
		case !ok:
			if !o.ended && s.Err == nil {
				r.warn(wavio.Truncated, "the recording is cut short or damaged after %s", r.length(o.frame))
			}
			return false
		case page.first && (o.ended || o.granule >= 0):
			before := o.oggPlace
			f, err := before.codec.format(), o.startLink(page, func(string, string) {})
			if g := o.codec.format(); err != nil || g.rate != f.rate || g.channels != f.channels {
				r.warn(wavio.Unread, "after %s an Ogg stream in another format follows; that part was not read", r.length(o.frame))
				o.oggPlace = before
				return false
			}
			if lost = 0; !before.ended {
				r.warn(wavio.Recovered, "the Ogg stream is cut short after %s, where another is joined on", r.length(o.frame))
			}
		case page.serial == o.serial:
			o.addPackets(page, lost)
			o.pos = s.Pos
			return true
		}
	}
}

// addPackets takes the packets of a page that follows lost bytes.
func (o *oggStream) addPackets(page oggPage, lost int64) {
	r := o.owner
	// A listener who joins a broadcast gets its headers, and then whatever page is next.
	broken := page.number != o.number+1 && (o.granule >= 0 || lost > 0)
	if page.number != o.number+1 {
		o.partial, o.state = nil, 0
	}
	var whole [][]byte
	whole, o.partial = page.packets(o.partial, tagtext.MostParsed)
	packets, sum := make([]oggPacket, len(whole)), int64(0)
	for i, b := range whole {
		packets[i] = oggPacket{codec: o.codec, bytes: b, frames: o.codec.frames(b, &o.state)}
		sum += int64(packets[i].frames)
	}
	skip, end := o.codec.format().delay, o.decoded+sum
	// extra is how many more frames the packets have than the page counts.
	switch extra := sum - (page.granule - max(o.granule, 0)); {
	case broken:
		// Silence keeps the time of what follows, if the lost bytes had room for it.
		const mostFramesAByte = 1000
		if page.granule > 0 && extra < 0 && -extra <= min(lost*mostFramesAByte, 1<<30) {
			packets = slices.Insert(packets, 0, oggPacket{frames: int(-extra)})
			end -= extra
			r.warn(wavio.Recovered, "damaged Ogg pages were read as silence, the first after %s", r.length(o.frame))
		} else {
			r.warn(wavio.Recovered, "Ogg pages are missing after %s; what follows them was joined on", r.length(o.frame))
		}
	case page.granule < 0 || extra <= 0:
	case page.last:
		end -= extra
	case o.granule < 0:
		skip = max(skip, extra)
	}
	for i := range packets {
		p := &packets[i]
		p.start, p.kept = o.frame, trim(o.decoded, p.frames, skip, end, unbounded)
		o.decoded, o.frame = o.decoded+int64(p.frames), o.frame+int64(p.kept.to-p.kept.from)
	}
	if o.pending, o.number, o.ended = packets, page.number, page.last; page.granule >= 0 && len(whole) > 0 {
		o.granule = page.granule
	}
}

const unbounded = 1 << 62

// peek returns the next packet, or nil at the end.
func (o *oggStream) peek() *oggPacket {
	for len(o.pending) == 0 {
		if !o.scanPage() {
			return nil
		}
	}
	return &o.pending[0]
}

func (o *oggStream) SeekNear(frame int64) int64 {
	settling := o.codec.format().settling
	at := o.seekPacket(frame - settling)
	if longer := o.codec.format().settling; longer > settling { // by what was scanned on the way
		at = o.seekPacket(frame - longer)
	}
	return at
}

// seekPacket goes to the packet that holds from, or to an end, and returns its first frame.
func (o *oggStream) seekPacket(from int64) int64 {
	i := max(1, sort.Search(len(o.marks), func(i int) bool { return o.marks[i].frame > from }))
	if mark := o.marks[i-1]; o.frame > from || o.frame < mark.frame {
		o.oggPlace = mark
	}
	o.pager.src.MoveTo(o.pos)
	o.pending, o.decoding, o.queue.Stop = nil, nil, 0
	for p := o.peek(); p != nil; p = o.peek() {
		if from <= 0 || p.start+int64(p.kept.to-p.kept.from) > from {
			return p.start
		}
		o.pending = o.pending[1:]
	}
	return o.frame
}

func (o *oggStream) Decode(dst pcm.Block) (int, error) { return o.queue.Drain(dst, o.refill) }

func (o *oggStream) refill() error {
	p := o.peek()
	if p == nil {
		return io.EOF
	}
	r, q := o.owner, &o.queue
	if p.codec == nil {
		n := min(p.kept.to-p.kept.from, 4096)
		q.Reset(r.info.Channels, n)
		pcm.Block{Narrow: q.Channels}.Clear()
		if p.kept.from += n; p.kept.from == p.kept.to {
			o.pending, o.decoding = o.pending[1:], nil
		}
		return nil
	}
	if o.pending = o.pending[1:]; o.decoding != p.codec {
		o.decoding, o.decode = p.codec, p.codec.newDecoder()
	}
	samples, err := guarded(o.decode, p.bytes)
	if err != nil {
		o.decoding = nil
		r.warn(wavio.Recovered, "packets that could not be decoded were read as silence, the first after %s", r.length(p.start))
	}
	q.Reset(r.info.Channels, p.frames)
	q.Next, q.Stop = p.kept.from, p.kept.to
	if len(samples) != p.frames*r.info.Channels {
		pcm.Block{Narrow: q.Channels}.Clear() // as for the packet that starts a decoder
		return nil
	}
	for i, x := range samples {
		if x-x != 0 {
			samples[i] = r.samples.Narrow(float64(x))
		}
	}
	stored := q.Channels
	if order := p.codec.format().order; order != nil {
		stored = make([][]float32, len(order))
		for c, from := range order {
			stored[from] = q.Channels[c]
		}
	}
	pcm.Deinterleave(stored, samples)
	return nil
}

// guarded calls a library that may panic on damaged input.
func guarded[T any](f func([]byte) (T, error), b []byte) (result T, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	return f(b)
}
