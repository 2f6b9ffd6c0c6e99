package audio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/wavio"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err, kind error, phrase string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got error %v, want %v with %q", err, kind, phrase)
	}
}

const formats = "../../testdata/formats/"

func fixture(name string) []byte { return must(os.ReadFile(formats + name)) }

// sourceSamples are those that the fixtures were made from.
var sourceSamples = must(wavio.ReadFile(formats + "source.wav")).Channels

func save(t *testing.T, dir, name string, b []byte) string {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(dir, name), b, 0o600))
	return filepath.Join(dir, name)
}

// A pipe cannot seek, and gives a few bytes at a time.
type pipe struct {
	in  io.Reader
	rng *rand.Rand
}

func newPipe(b []byte) *pipe { return &pipe{bytes.NewReader(b), rand.New(rand.NewPCG(1, 1))} }

func (p *pipe) Read(b []byte) (int, error) { return p.in.Read(b[:min(len(b), 1+p.rng.IntN(997))]) }

// bothWays runs a test on b, opened as a file and as a pipe.
func bothWays(t *testing.T, name string, b []byte, cfg Config, test func(*testing.T, *Reader)) {
	t.Helper()
	for how, in := range map[string]io.Reader{"file": bytes.NewReader(b), "pipe": newPipe(b)} {
		t.Run(name+"/"+how, func(t *testing.T) {
			r, err := NewReader(in, cfg)
			check(t, err)
			test(t, r)
			check(t, r.Close())
		})
	}
}

// rest returns the frames that r has left.
func rest(t *testing.T, r *Reader) [][]float32 {
	t.Helper()
	all, piece := make([][]float32, r.Info().Channels), pcm.Make[float32](r.Info().Channels, 777)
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

func near(t *testing.T, got, want [][]float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(got[0]) != len(want[0]) {
		t.Fatalf("got %d channels of %d frames, want %d of %d", len(got), len(got[0]), len(want), len(want[0]))
	}
	for c := range want {
		for i := range want[c] {
			if !(math.Abs(float64(got[c][i]-want[c][i])) <= tolerance) {
				t.Fatalf("channel %d, frame %d: got %v, want %v", c, i, got[c][i], want[c][i])
			}
		}
	}
}

// holds checks that r gives want, and where it can seek, the same from places all over it.
func holds(t *testing.T, r *Reader, want [][]float32, tolerance float64, warnings ...wavio.WarningKind) {
	t.Helper()
	n := len(want[0])
	if r.Info().Seekable {
		if got := must(r.Count()); got != int64(n) {
			t.Fatalf("counted %d frames, want %d", got, n)
		}
	}
	near(t, rest(t, r), want, tolerance)
	if got := r.Warnings(); !slices.EqualFunc(got, warnings, func(w wavio.Warning, k wavio.WarningKind) bool { return w.Kind == k }) {
		t.Errorf("got warnings %q, want %v", got, warnings)
	}
	if info := r.Info(); !info.Exact || info.Frames != int64(n) {
		t.Errorf("at the end, got %+v", info)
	}
	for _, at := range []int{n / 2, n - 1, 0, n, n / 3, n * 7 / 8, 1} {
		if at = min(max(at, 0), n); r.Info().Seekable {
			check(t, r.SeekFrame(int64(at)))
			got := pcm.Make[float32](len(want), min(n-at, 3000))
			must(r.Read(got))
			near(t, got, pcm.Cut(want, at, at+len(got[0])), tolerance)
		}
	}
}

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

// wavFile returns 16-bit audio with the given chunks before and after it.
func wavFile(rate uint32, channels uint16, samples []int16, before, after []byte) []byte {
	format := le(uint16(1), channels, rate, rate*2*uint32(channels), 2*channels, uint16(16))
	return chunk("RIFF", le("WAVE", chunk("fmt ", format), before, chunk("data", le(samples)), after))
}

func chunk(id string, body []byte) []byte {
	return le(id, uint32(len(body)), body, make([]byte, len(body)%2))
}
