package audio

import (
	"archive/tar"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/wavio"
)

func TestAIFF(t *testing.T) {
	plain := fixture("16.aiff")
	at := bytes.Index(plain, []byte("SSND"))
	stale := slices.Concat(plain[:at+4], pack(binary.BigEndian, uint32(48)), plain[at+8:])
	header := slices.Concat(plain[:at+4], pack(binary.BigEndian, uint32(8)), make([]byte, 8))
	for name, c := range map[string]struct {
		file     []byte
		frames   int
		warnings []wavio.WarningKind
	}{
		"SoX":               {plain, 1201, nil},
		"floats":            {fixture("float-32.aifc"), 1201, nil},
		"FFmpeg's pipe":     {fixture("pipe-ffmpeg.aiff"), 1201, nil},
		"libsndfile's pipe": {slices.Concat(header, header, plain[at+16:], header), 1201, []wavio.WarningKind{wavio.Recovered}},
		"stale size":        {stale, 1201, []wavio.WarningKind{wavio.Recovered}},
		"joined":            {slices.Concat(plain, plain), 1201, []wavio.WarningKind{wavio.Unread}},
		"cut short":         {plain[:len(plain)-401], 1100, []wavio.WarningKind{wavio.Truncated}},
	} {
		bothWays(t, name, c.file, Config{}, func(t *testing.T, r *Reader) {
			holds(t, r, pcm.Cut(sourceSamples, 0, c.frames), 0, c.warnings...)
			if title := r.Metadata().Get("title"); r.Info().Rate != 8000 || (title == "Tïtle") != (name == "floats") {
				t.Errorf("got %+v and the title %q", r.Info(), title)
			}
		})
	}
}

func TestFLACOf32Bits(t *testing.T) {
	r := must(NewReader(bytes.NewReader(fixture("32.flac")), Config{}))
	x := pcm.Make[float64](2, 1201)
	must(r.ReadExact(x))
	var copied bytes.Buffer
	w := must(wavio.NewWriter(&copied, wavio.WriterConfig{Rate: 8000, Channels: 2, Encoding: r.Info().Lossless}))
	if check(t, w.WriteExact(x)); !bytes.HasSuffix(copied.Bytes(), fixture("32.raw")) {
		t.Error("the samples changed")
	}
}

func TestRawSamples(t *testing.T) {
	for format, data := range map[string][]byte{
		"cu8": {255, 0}, "cs8": {64, 0xc0}, "cs16": le([]int16{1 << 14, -1 << 14}), "cf32": le([]float32{0.5, -0.5}),
		"u8": {192, 64}, "s16": le([]int16{1 << 14, -1 << 14}), "s24": {0, 0, 0x40, 0, 0, 0xc0}, "s32": le([]int32{1 << 30, -1 << 30}),
		"f32": le([]float32{0.5, -0.5}), "f64": le([]float64{0.5, -0.5}),
	} {
		level := map[bool]float32{true: 1, false: 0.5}[format == "cu8"]
		want := [][]float32{slices.Repeat([]float32{level}, 50), slices.Repeat([]float32{-level}, 50)}
		bothWays(t, format, append(bytes.Repeat(data, 50), 0), Config{Format: format, Rate: 0.25, Channels: 2}, func(t *testing.T, r *Reader) {
			holds(t, r, want, 0, wavio.Truncated)
			if info := r.Info(); info.Rate != 0.25 || info.IQ != (format[0] == 'c') {
				t.Errorf("got %+v", info)
			}
		})
	}
	name := save(t, t.TempDir(), "a.CS16", le([]int16{1, 2}))
	_, err := Open(name, Config{})
	wantError(t, err, ErrNoRate, "cs16")
	r := must(Open(name, Config{Rate: 2.4e6}))
	holds(t, r, [][]float32{{0x1p-15}, {0x1p-14}}, 0)
	check(t, r.Close())
	// A header counts for more than a format that was meant for another input.
	holds(t, must(NewReader(bytes.NewReader(fixture("source.wav")), Config{Format: "f32", Rate: 5})), sourceSamples, 0)
}

func TestSigMF(t *testing.T) {
	dir, data := t.TempDir(), pack(binary.BigEndian, []int16{1 << 14, 0, 0, -1 << 13})
	meta := func(global, second string) []byte {
		return []byte(`{"global": {"core:datatype": "ci16_be", ` + global + `"core:author": "A"}, "captures": [
			{"core:sample_start": 0, "core:frequency": 5.8e9, "core:datetime": "2024-03-08T12:30:15.25Z"}` + second + `]}`)
	}
	const rate = `"core:sample_rate": 1000000.5, `
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for i, body := range [][]byte{data, meta(rate, "")} {
		check(t, w.WriteHeader(&tar.Header{Name: "a/a.sigmf-" + []string{"data", "meta"}[i], Size: int64(len(body))}))
		must(w.Write(body))
	}
	check(t, w.Close())
	for _, name := range []string{save(t, dir, "a.sigmf-data", data), save(t, dir, "a.sigmf-meta", meta(rate, "")), save(t, dir, "b.sigmf", archive.Bytes())} {
		r := must(Open(name, Config{}))
		holds(t, r, [][]float32{{0.5, 0}, {0, -0.25}}, 0)
		if i := r.Info(); !i.IQ || i.Rate != 1000000.5 || i.Center != 5.8e9 || !i.Zoned || !i.Start.Equal(time.Date(2024, 3, 8, 12, 30, 15, 250e6, time.UTC)) {
			t.Errorf("%s: got %+v", name, i)
		}
		check(t, r.Close())
	}
	retuned := must(Open(save(t, dir, "a.sigmf-meta", meta(rate, `, {"core:sample_start": 1, "core:frequency": 1e9}`)), Config{}))
	holds(t, retuned, [][]float32{{0.5, 0}, {0, -0.25}}, 0, wavio.Inconsistent)
	check(t, retuned.Close())
	for phrase, text := range map[string][]byte{
		"core:sample_rate": meta("", ""), "same folder": meta(rate+`"core:dataset": "../a.sigmf-data", `, ""), "damaged": []byte("{"),
		"other does not open": meta(rate+`"core:dataset": "gone.bin", `, ""),
	} {
		_, err := Open(save(t, dir, "a.sigmf-meta", text), Config{})
		wantError(t, err, nil, phrase)
	}
}

func numPy(t, fortran, shape string, values []byte) []byte {
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", t, fortran, shape)
	return le("\x93NUMPY\x01\x00", uint16(len(text)), text, values)
}

func TestNumPy(t *testing.T) {
	left, right := sourceSamples[0], sourceSamples[1]
	var frames []float32
	for i := range left {
		frames = append(frames, left[i], right[i])
	}
	for name, c := range map[string]struct {
		file []byte
		want [][]float32
	}{
		"frames × channels": {numPy("<f4", "False", "1201, 2", le(frames)), sourceSamples},
		"transposed":        {numPy("<f4", "True", "1201, 2", le(left, right)), sourceSamples},
		"channels × frames": {numPy("<f4", "False", "2, 1201", le(left, right)), sourceSamples},
		"complex":           {numPy("<c8", "False", "1201,", le(frames)), sourceSamples},
		"int16":             {numPy("<i2", "False", "1201, 1, 2", fixture("source.wav")[44:]), sourceSamples},
		"counts":            {numPy("<i8", "False", "1, 2", le([]int64{-7, 1000})), [][]float32{{-7, 1000}}},
	} {
		bothWays(t, name, c.file, Config{Rate: 100}, func(t *testing.T, r *Reader) {
			holds(t, r, c.want, 0)
			if r.Info().IQ != (name == "complex") || (len(r.Notes()) > 0) != (name == "channels × frames") {
				t.Errorf("got %+v and the notes %q", r.Info(), r.Notes())
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for phrase, c := range map[string]struct {
		file []byte
		cfg  Config
		kind error
	}{
		"empty":               {nil, Config{}, ErrInvalid},
		"HTML":                {[]byte("<!DOCTYPE html>"), Config{FFmpeg: "ffmpeg"}, ErrInvalid},
		"no rows of numbers":  {[]byte("Dear all"), Config{}, ErrInvalid},
		"starts with":         {[]byte("\x01\x02\x03\x04"), Config{}, ErrUnknown},
		`with "\x80\x81`:      {[]byte("\x80\x81\x80\x7f"), Config{}, ErrUnknown},
		"M4A":                 {[]byte("\x00\x00\x00\x20ftypM4A "), Config{}, ErrUnsupported},
		"on the PATH":         {[]byte(".snd\x00\x00"), Config{FFmpeg: filepath.Join(t.TempDir(), "ffmpeg")}, ErrUnsupported},
		"GSM":                 {chunk("RIFF", le("WAVE", chunk("fmt ", le([]uint16{0x31, 1, 8000, 0, 0, 0, 65, 0})))), Config{}, ErrUnsupported},
		"NumPy":               {numPy("<f4", "False", "4,", nil), Config{}, ErrNoRate},
		"frames × channels":   {numPy("<f4", "False", "4, 4, 4", nil), Config{Rate: 1}, ErrInvalid},
		"one of cu8":          {nil, Config{Format: "s12"}, nil},
		"a sample rate of Na": {nil, Config{Rate: math.NaN()}, nil},
	} {
		_, err := NewReader(bytes.NewReader(c.file), c.cfg)
		wantError(t, err, c.kind, phrase)
	}
}

func TestAFileThatShrinks(t *testing.T) {
	for name, file := range map[string][]byte{"a.wav": wavFile(8000, 1, make([]int16, 200_000), nil, nil), "a.cs16": make([]byte, 400_000)} {
		path := save(t, t.TempDir(), name, file)
		r := must(Open(path, Config{Rate: 8000}))
		check(t, os.Truncate(path, 200_000))
		if n, w := len(rest(t, r)[0]), r.Warnings(); n == 0 || n > 100_000 || len(w) != 1 || w[0].Kind != wavio.Truncated {
			t.Errorf("%s: got %d frames and the warnings %q", name, n, w)
		}
		check(t, r.Close())
	}
}
