package wavio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

// A pipe cannot seek, and gives a few bytes at a time.
type pipe struct {
	in  io.Reader
	rng *rand.Rand
}

func newPipe(b []byte) *pipe { return &pipe{bytes.NewReader(b), rand.New(rand.NewPCG(1, 1))} }

func (p *pipe) Read(b []byte) (int, error) { return p.in.Read(b[:min(len(b), 1+p.rng.IntN(97))]) }

// bothWays runs a test on b as a file and as a pipe.
func bothWays(t *testing.T, name string, b []byte, test func(*testing.T, io.Reader)) {
	t.Helper()
	t.Run(name+"/file", func(t *testing.T) { test(t, bytes.NewReader(b)) })
	t.Run(name+"/pipe", func(t *testing.T) { test(t, newPipe(b)) })
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func fixture(name string) []byte { return must(os.ReadFile("../../testdata/formats/" + name)) }

func pack(order binary.ByteOrder, fields ...any) []byte {
	var b []byte
	for _, f := range fields {
		if s, ok := f.(string); ok {
			f = []byte(s)
		}
		b = must(binary.Append(b, order, f))
	}
	return b
}

func le(fields ...any) []byte { return pack(binary.LittleEndian, fields...) }

// sized makes a chunk that declares any size, and chunk a correct one.
func sized(id string, size uint32, body []byte) []byte { return le(id, size, body) }

func chunk(id string, body []byte) []byte {
	return append(sized(id, uint32(len(body)), body), make([]byte, len(body)%2)...)
}

func riffFile(chunks ...[]byte) []byte { return chunk("RIFF", le("WAVE", slices.Concat(chunks...))) }

func rawFormat(tag, channels uint16, rate, byteRate uint32, block, bits uint16) []byte {
	return chunk("fmt ", le(tag, channels, rate, byteRate, block, bits))
}

func format(tag, channels, bits uint16) []byte {
	block := channels * ((bits + 7) / 8)
	return rawFormat(tag, channels, 8000, 8000*uint32(block), block, bits)
}

var makeChannels = pcm.Make[float32]

func noise(channels, frames int) [][]float32 {
	rng := rand.New(rand.NewPCG(uint64(channels), uint64(frames)))
	x := makeChannels(channels, frames)
	for _, ch := range x {
		for i := range ch {
			ch[i] = 1.8*rng.Float32() - 0.9
		}
	}
	return x
}

func sameSamples(t *testing.T, got, want [][]float32) {
	t.Helper()
	if len(got) != len(want) || len(got[0]) != len(want[0]) {
		t.Fatalf("got %d channels of %d frames, want %d of %d", len(got), len(got[0]), len(want), len(want[0]))
	}
	for c := range want {
		for i := range want[c] {
			if got[c][i] != want[c][i] {
				t.Fatalf("channel %d, frame %d: got %v, want %v", c, i, got[c][i], want[c][i])
			}
		}
	}
}

func sameWarnings(t *testing.T, got []Warning, want ...WarningKind) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(w Warning, k WarningKind) bool { return w.Kind == k }) {
		t.Errorf("got warnings %q, want %v", got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want one with %q", err, phrase)
	}
}

// readInPieces returns the rest of r, read the given number of frames at a time.
func readInPieces(t *testing.T, r *Reader, frames int) [][]float32 {
	t.Helper()
	all, piece := makeChannels(r.Info().Channels, 0), makeChannels(r.Info().Channels, frames)
	for {
		n, err := r.Read(piece)
		if errors.Is(err, io.EOF) {
			return all
		}
		check(t, err)
		for c := range all {
			all[c] = append(all[c], piece[c][:n]...)
		}
	}
}

// encode returns what a Writer sends down a pipe.
func encode(cfg WriterConfig, x [][]float32) []byte {
	var b bytes.Buffer
	w := must(NewWriter(&b, cfg))
	return must(&b, errors.Join(w.Write(x), w.Close())).Bytes()
}

// A sparseFile is a file of any size that keeps only its first bytes. The rest read as zeros.
type sparseFile struct {
	head      [4096]byte
	pos, size int64
}

func (f *sparseFile) Write(p []byte) (int, error) {
	copy(f.head[min(f.pos, int64(len(f.head))):], p)
	f.pos += int64(len(p))
	f.size = max(f.size, f.pos)
	return len(p), nil
}

func (f *sparseFile) Read(p []byte) (int, error) {
	if f.pos >= f.size {
		return 0, io.EOF
	}
	p = p[:min(int64(len(p)), f.size-f.pos)]
	clear(p)
	copy(p, f.head[min(f.pos, int64(len(f.head))):])
	f.pos += int64(len(p))
	return len(p), nil
}

func (f *sparseFile) Seek(offset int64, whence int) (int64, error) {
	f.pos = offset + [...]int64{0, f.pos, f.size}[whence]
	return f.pos, nil
}
