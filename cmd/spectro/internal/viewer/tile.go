package viewer

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/spectro/spectro/internal/vec"
	"github.com/spectro/spectro/spectral"
)

// The page's tiles.js has these two as well.
const (
	tileColumns     = 128
	unitsPerDecibel = 32
)

// A tile is tileColumns columns of a layer. Once made, it does not change.
type tile struct {
	low, high [tileColumns]float32 // the least and greatest sample of each column
	levels    []int16              // column by column
}

type tileKey struct {
	layer
	index int
}

// tile answers with a tile's fields, in little-endian order.
func (s *Server) tile(q *request) error {
	sig, l, err := s.requestedLayer(q)
	if err != nil {
		return err
	}
	key := tileKey{l, q.count("index", 0, int((sig.frames-1)/int64(l.Step)/tileColumns))}
	if q.err != nil {
		return q.err
	}
	t := s.cache.get(key)
	if t == nil {
		if err := s.tileWork.Acquire(q.ctx, 1); err != nil {
			return err
		}
		t, err = s.makeTile(q.ctx, sig, key)
		s.tileWork.Release(1)
		if err != nil {
			return err
		}
		s.cache.put(key, t)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, append(t.low[:], t.high[:]...))
	data, _ = binary.Append(data, binary.LittleEndian, t.levels)
	_, err = q.Write(data)
	return err
}

func (s *Server) makeTile(ctx context.Context, sig signal, key tileKey) (*tile, error) {
	hop := min(longestHop(key.N, sig.Rate), key.Step)
	plan, err := spectral.NewSTFT(nil, spectral.STFTConfig{N: key.N, Hop: hop, Pad: spectral.PadNone, Scale: spectral.ScaleDBFS, IQ: sig.IQ})
	if err != nil {
		return nil, err
	}
	reader, err := s.shelf.take(sig)
	if err != nil {
		return nil, err
	}
	defer s.shelf.putBack(reader)
	return (&tiler{cache: &s.cache, reader: reader, plan: plan, hop: hop}).build(ctx, key)
}

// A tiler makes a tile, from the signal or from two tiles of the layer below.
type tiler struct {
	cache        *tileCache
	reader       *reader
	plan         *spectral.STFT
	hop          int
	stream       *spectral.FrameStream // all tiles that come from the signal have one step
	rows, negate []float32
}

// The most frames, and about the most samples, in a column that comes from the signal.
const (
	leafFrames  = 32
	leafSamples = 1 << 16
)

func (t *tiler) build(ctx context.Context, key tileKey) (*tile, error) {
	made := &tile{levels: make([]int16, tileColumns*key.Rows)}
	if frames := key.Step / t.hop; frames <= leafFrames && (frames == 1 || key.Step <= leafSamples) {
		return made, t.analyse(ctx, made, key)
	}
	for half := range 2 {
		below := key
		below.Step, below.index = key.Step/2, 2*key.index+half
		columns := (t.reader.frames-1)/int64(below.Step) + 1
		if int64(below.index)*tileColumns >= columns {
			break
		}
		part := t.cache.get(below)
		if part == nil {
			var err error
			if part, err = t.build(ctx, below); err != nil {
				return nil, err
			}
			// Keeping the layers that fit whole makes zooming in from an overview instant.
			if 2*columns*int64(key.Rows) <= cacheBytes/3 {
				t.cache.put(below, part)
			}
		}
		made.halve(half*tileColumns/2, part, int(min(columns-int64(below.index)*tileColumns, tileColumns)))
	}
	return made, nil
}

// halve sets columns, from the given one on, to the pairs among the first of part's.
func (t *tile) halve(at int, part *tile, columns int) {
	rows := len(t.levels) / tileColumns
	for a := 0; a < columns; a += 2 {
		b, c := min(a+1, columns-1), at+a/2
		t.low[c], t.high[c] = min(part.low[a], part.low[b]), max(part.high[a], part.high[b])
		dst, x, y := t.levels[c*rows:][:rows], part.levels[a*rows:][:rows], part.levels[b*rows:][:rows]
		for r := range dst {
			dst[r] = max(x[r], y[r])
		}
	}
}

// analyse fills a tile from the signal.
func (t *tiler) analyse(ctx context.Context, dst *tile, key tileKey) error {
	step := int64(key.Step)
	start := int64(key.index) * tileColumns * step
	end := min(start+tileColumns*step, t.reader.frames)
	columns := int((end-start-1)/step + 1)
	if t.stream == nil {
		t.stream = t.plan.NewMaxStream(key.Step / t.hop)
	}
	for c := range columns {
		dst.low[c], dst.high[c] = math.MaxFloat32, -math.MaxFloat32
	}
	at, column := start+int64(t.hop/2-key.N/2), 0
	err := t.reader.read(ctx, at, at+int64(columns)*step+int64(key.N-t.hop), func(chunk []float32) (err error) {
		x := chunk[:len(chunk)/t.reader.tracks()] // of I/Q, the waveform shows I
		for from := max(at, start); from < min(at+int64(len(x)), end); {
			c := (from - start) / step
			to := min(start+(c+1)*step, at+int64(len(x)), end)
			t.envelope(dst, int(c), x[from-at:to-at])
			from = to
		}
		at += int64(len(x))
		t.rows, err = t.stream.Push(ctx, t.rows[:0], chunk)
		column = t.quantize(dst, column, key)
		return err
	})
	if err != nil {
		return err
	}
	t.rows, err = t.stream.Flush(ctx, t.rows[:0])
	t.quantize(dst, column, key)
	return err
}

// envelope widens a column's envelope to hold x.
func (t *tiler) envelope(dst *tile, column int, x []float32) {
	if len(t.negate) < len(x) {
		t.negate = make([]float32, len(x))
	}
	vec.Scale(t.negate[:len(x)], x, -1)
	dst.low[column], dst.high[column] = min(dst.low[column], -vec.MaxOf(t.negate[:len(x)])), max(dst.high[column], vec.MaxOf(x))
}

// quantize stores the rows that the stream has just given, from a column on, and returns the next column.
func (t *tiler) quantize(dst *tile, column int, key tileKey) int {
	bins, negative := t.reader.bins(key.N)
	for frame := t.rows; len(frame) > 0; frame, column = frame[bins:], column+1 {
		levels := dst.levels[column*key.Rows:][:key.Rows]
		for r := range levels {
			level := float32(-1000)
			for bin := key.First + r*key.Merge; bin < min(key.First+(r+1)*key.Merge, bins); bin++ {
				stored := bin - negative // the FFT has the negative frequencies last
				if stored < 0 {
					stored += bins
				}
				if v := frame[stored] + t.reader.gain; v > level {
					level = v
				}
			}
			levels[r] = int16(int32((min(level, 1000)+1000)*unitsPerDecibel+0.5) - 1000*unitsPerDecibel)
		}
	}
	return column
}
