package wavio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-audio/audio"
	"github.com/go-audio/wav"
)

// encodeToFile returns what a Writer puts in a file, when given the frames in two calls.
func encodeToFile(t *testing.T, cfg WriterConfig, x [][]float32) []byte {
	t.Helper()
	f := must(os.Create(filepath.Join(t.TempDir(), "a.wav")))
	w := must(NewWriter(f, cfg))
	var first, rest [][]float32
	for _, c := range x {
		first, rest = append(first, c[:len(c)/3]), append(rest, c[len(c)/3:])
	}
	check(t, errors.Join(w.Write(first), w.Write(rest), w.Close(), f.Close()))
	return must(os.ReadFile(f.Name()))
}

// Each way of writing gives the same samples, within a step and a half of those written.
func TestRoundTrip(t *testing.T) {
	for _, e := range []Encoding{Float32, PCM8, PCM16, PCM24, PCM32} {
		for _, shape := range [][2]int{{1, 0}, {1, 1}, {1, 1001}, {2, 17000}, {5, 33}} {
			t.Run(fmt.Sprint(e, shape), func(t *testing.T) {
				cfg, x := WriterConfig{Rate: 44100, Channels: shape[0], Encoding: e}, noise(shape[0], shape[1])
				got := must(ReadAll(newPipe(encode(cfg, x))))
				sameWarnings(t, got.Warnings)
				bound := math.Ldexp(1.5, 1-8*e.width())
				for c := range x {
					if !slices.EqualFunc(got.Channels[c], x[c], func(a, b float32) bool { return math.Abs(float64(a-b)) <= bound }) {
						t.Fatalf("channel %d is more than %g off", c, bound)
					}
				}
				name := filepath.Join(t.TempDir(), "a.wav")
				must(WriteFile(name, &Audio{Rate: cfg.Rate, Channels: x}, e))
				for _, file := range [][]byte{encodeToFile(t, cfg, x), must(os.ReadFile(name))} {
					a := must(ReadAll(bytes.NewReader(file)))
					sameSamples(t, a.Channels, got.Channels)
					sameWarnings(t, a.Warnings)
					if size := int(binary.LittleEndian.Uint32(file[4:])); a.Rate != cfg.Rate || size != len(file)-8 || size%2 == 1 {
						t.Errorf("got %d Hz, and a RIFF size of %d in %d bytes", a.Rate, size, len(file))
					}
				}
			})
		}
	}
}

func TestGoAudioReadsWhatIsWritten(t *testing.T) {
	for _, e := range []Encoding{PCM8, PCM16, PCM24, PCM32} {
		for _, channels := range []int{1, 2, 3} {
			file := encodeToFile(t, WriterConfig{Rate: 8000, Channels: channels, Encoding: e}, noise(channels, 100))
			theirs := must(FromBuffer(must(wav.NewDecoder(bytes.NewReader(file)).FullPCMBuffer())))
			sameSamples(t, theirs.Channels, must(ReadAll(bytes.NewReader(file))).Channels)
		}
	}
}

func TestBuffers(t *testing.T) {
	a := &Audio{Rate: 8000, Channels: [][]float32{{1, 2}, {3, 4}}}
	b := must(a.Buffer())
	sameSamples(t, [][]float32{b.Data}, [][]float32{{1, 3, 2, 4}})
	sameSamples(t, must(FromBuffer(b)).Channels, a.Channels)
	_, err := FromBuffer(&audio.IntBuffer{Format: b.Format, Data: []int{1, 2}})
	wantError(t, err, "SourceBitDepth is 0")
	_, err = FromBuffer((*audio.PCMBuffer)(nil))
	wantError(t, err, "nil")
	for _, p := range []audio.PCMBuffer{
		{DataType: audio.DataTypeI8, I8: []int8{64, -64}},
		{DataType: audio.DataTypeI16, I16: []int16{1 << 14, -1 << 14}, SourceBitDepth: 2},
		{DataType: audio.DataTypeI32, I32: []int32{1 << 30, -1 << 30}},
		{DataType: audio.DataTypeI32, I32: []int32{1 << 22, -1 << 22}, SourceBitDepth: 3},
		{DataType: audio.DataTypeI32, I32: []int32{1 << 22, -1 << 22}, SourceBitDepth: 24},
		{DataType: audio.DataTypeF64, F64: []float64{0.5, -0.5}},
	} {
		p.Format = b.Format
		sameSamples(t, must(FromBuffer(&p)).Channels, [][]float32{{0.5}, {-0.5}})
	}
}

func TestMix(t *testing.T) {
	sameSamples(t, [][]float32{Mix([]float32{9}, [][]float32{{1, 2}, {3}})}, [][]float32{{9, 2, 1}})
}

func TestIntegersAreWrittenBackExactly(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.wav")
	must(WriteFile(name, must(ReadAll(bytes.NewReader(fixture("source.wav")))), PCM16))
	if !bytes.Equal(must(os.ReadFile(name)), fixture("source.wav")) {
		t.Error("the copy differs from SoX's file")
	}
}

// With triangular dither, the error has mean 0 and variance 1/4 step², whatever the signal.
func TestDither(t *testing.T) {
	const n, step = 40000, 0x1p-15
	for _, level := range []float64{0.1, 0.5} {
		x := [][]float32{slices.Repeat([]float32{float32(level * step)}, n)}
		cfg := WriterConfig{Rate: 8000, Channels: 1, Encoding: PCM16}
		var mean, variance float64
		for _, v := range must(ReadAll(bytes.NewReader(encode(cfg, x)))).Channels[0] {
			e := float64(v)/step - level
			mean, variance = mean+e/n, variance+e*e/n
		}
		if math.Abs(mean) > 0.01 || math.Abs(variance-0.25) > 0.01 {
			t.Errorf("at %v steps: mean %v, variance %v", level, mean, variance)
		}
	}
	rounded := encode(WriterConfig{Rate: 8000, Channels: 1, Encoding: PCM16, NoDither: true}, [][]float32{{0.4 * step, 0.6 * step, -1.6 * step}})
	sameSamples(t, must(ReadAll(bytes.NewReader(rounded))).Channels, [][]float32{{0, step, -2 * step}})
}

func TestClipping(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a.wav")
	a := &Audio{Rate: 8000, Channels: [][]float32{{1, -1, 1.5, float32(math.Inf(-1)), float32(math.NaN())}}}
	for e, top := range map[Encoding]float32{PCM8: 1 - 0x1p-7, PCM16: 1 - 0x1p-15, PCM24: 1 - 0x1p-23, PCM32: 1} {
		if clipped := must(WriteFile(name, a, e)); clipped != 3 {
			t.Errorf("%v: %d clipped, want 3", e, clipped)
		}
		sameSamples(t, must(ReadFile(name)).Channels, [][]float32{{top, -1, top, -1, 0}})
	}
}

func TestRF64(t *testing.T) {
	for frames, container := range map[int64]string{1<<29 - 1<<15: "RIFF", 1 << 29: "RF64", 1<<33 + 1: "RF64"} {
		var f sparseFile
		w := must(NewWriter(&f, WriterConfig{Rate: 48000, Channels: 2}))
		x := noise(2, 100)
		check(t, w.Write(x))
		// The gigabytes of silence in the middle are passed over.
		w.frames += frames - 200
		f.pos += 8 * (frames - 200)
		check(t, errors.Join(w.Write(x), w.Close()))

		riffSize := int64(binary.LittleEndian.Uint32(f.head[4:]))
		if container == "RF64" {
			riffSize = int64(binary.LittleEndian.Uint64(f.head[20:]))
		}
		// Read as from a pipe, the length can only come from the header.
		f.pos = 0
		r := must(NewReader(struct{ io.Reader }{&f}))
		if got := r.Info(); got.Container != container || got.Frames != frames || riffSize != f.size-8 {
			t.Errorf("%d frames: got %+v, and a RIFF size of %d in %d bytes", frames, got, riffSize, f.size)
		}
		got := makeChannels(2, 100)
		must(r.Read(got))
		sameSamples(t, got, x)
	}
}

func TestWriterErrors(t *testing.T) {
	for phrase, cfg := range map[string]WriterConfig{
		"0 channels": {Rate: 8000}, "rate 0": {Channels: 1}, "cannot write ms-adpcm": {Rate: 8000, Channels: 1, Encoding: MSADPCM},
		"9 channels as FLAC": {Rate: 8000, Channels: 9, Encoding: FLAC}, "32 bits": {Rate: 8000, Channels: 1, Encoding: FLAC, Bits: 32},
		"rate NaN": {ExactRate: math.NaN(), Channels: 1},
	} {
		_, err := NewWriter(io.Discard, cfg)
		wantError(t, err, phrase)
	}
	w := must(NewWriter(io.Discard, WriterConfig{Rate: 8000, Channels: 1}))
	wantError(t, w.Write(noise(2, 1)), "2 slices for 1 channels")
	check(t, w.Close())
	wantError(t, w.Write(noise(1, 1)), "closed")

	f := must(os.Create(filepath.Join(t.TempDir(), "a.wav")))
	w = must(NewWriter(f, WriterConfig{Rate: 8000, Channels: 1}))
	check(t, f.Close())
	if err, again := w.Write(noise(1, 1)), w.Close(); !errors.Is(err, os.ErrClosed) || !errors.Is(again, os.ErrClosed) {
		t.Errorf("got %v from Write and %v from Close", err, again)
	}
	_, err := WriteFile(f.Name(), &Audio{Rate: 8000, Channels: [][]float32{{1}, {}}}, PCM16)
	wantError(t, err, "equal lengths")
}

func BenchmarkWrite(b *testing.B) {
	x := noise(2, 1<<19)
	for _, e := range []Encoding{Float32, PCM16, PCM24, FLAC} {
		b.Run(e.String(), func(b *testing.B) {
			for b.Loop() {
				w := must(NewWriter(&sparseFile{}, WriterConfig{Rate: 48000, Channels: 2, Encoding: e}))
				must(w, errors.Join(w.Write(x), w.Close()))
			}
			b.ReportMetric(float64(b.N<<20)/b.Elapsed().Seconds()/1e6, "Msamples/s")
		})
	}
}

func TestAPipeGetsTheLengthThatIsKnown(t *testing.T) {
	for _, written := range []int{3, 2} {
		var pipe bytes.Buffer
		w, err := NewWriter(&pipe, WriterConfig{Rate: 8000, Channels: 1, Encoding: PCM16, Frames: 3})
		if err = errors.Join(err, w.Write([][]float32{make([]float32, written)}), w.Close()); (err == nil) != (written == 3) {
			t.Errorf("%d frames of 3: %v", written, err)
		}
		if !bytes.Contains(pipe.Bytes(), []byte("data\x06\x00\x00\x00")) {
			t.Errorf("the header is %q", pipe.Bytes())
		}
	}
}
