package wavio

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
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

func fixture(name string) []byte { return must(os.ReadFile("testdata/" + name)) }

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
