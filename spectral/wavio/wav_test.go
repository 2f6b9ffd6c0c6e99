package wavio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/internal/tagtext"
)

// A hundred stereo frames of 16 bits, and the chunks that hold them.
var (
	someAudio  = fixture("source.wav")[44:444]
	someFormat = format(tagPCM, 2, 16)
	someData   = chunk("data", someAudio)
	someTags   = chunk("LIST", le("INFO", chunk("INAM", []byte("name\x00"))))
)

func streamed(riffSize, dataSize uint32, format, audio []byte) []byte {
	return sized("RIFF", riffSize, le("WAVE", format, sized("data", dataSize, audio)))
}

type structure struct {
	name    string
	file    []byte
	frames  int // of someAudio
	warning []WarningKind
}

func structures() []structure {
	odd, id3 := chunk("abcd", []byte("odd")), le("ID3\x03\x00\x00\x00\x00\x00\x05", "hello")
	const open = math.MaxUint32
	empty, first, second := streamed(8, 0, someFormat, nil), someAudio[:120], someAudio[120:]
	fullID3, v1 := tagtext.AppendID3(nil, [][2]string{{"a", "b"}}), le("TAG", make([]byte, 125))
	var stamped []byte
	for piece := range slices.Chunk(someAudio, 32) {
		stamped = le(stamped, chunk("time", make([]byte, 10)), chunk("data", piece))
	}
	ds64 := chunk("ds64", le(uint64(1000), uint64(400), uint64(100), uint32(0)))
	return []structure{
		{"chunks everywhere", riffFile(chunk("JUNK", make([]byte, 20000)), odd, someFormat, someTags, someData, odd, someTags), 100, nil},
		{"wrong RIFF size", streamed(12, 400, someFormat, someAudio), 100, nil},
		{"ID3v1 after", le(riffFile(someFormat, someData), "TAG", make([]byte, 125)), 100, nil},
		{"ID3v2 after", le(riffFile(someFormat, someData), id3), 100, nil},
		{"zeros after", le(riffFile(someFormat, someData), make([]byte, 68)), 100, nil},
		{"BW64", sized("BW64", math.MaxUint32, le("WAVE", ds64, someFormat, sized("data", math.MaxUint32, someAudio), someTags)), 100, nil},
		{"FFmpeg's pipe", streamed(math.MaxUint32, math.MaxUint32, someFormat, someAudio), 100, nil},
		{"SoX's pipe", streamed(0x7ffff024, 0x7ffff000, someFormat, someAudio), 100, nil},
		{"arecord's pipe", streamed(0x80000024, 0x80000000, someFormat, someAudio), 100, nil},
		{"largest int32", streamed(math.MaxInt32, math.MaxInt32, someFormat, someAudio), 100, nil},
		{"mixed placeholders", streamed(math.MaxUint32, math.MaxInt32, someFormat, someAudio), 100, nil},
		{"no frames", riffFile(someFormat, chunk("data", nil)), 0, nil},
		{"no frames, then tags", riffFile(someFormat, chunk("data", nil), someTags), 0, nil},
		{"size counts a pad byte", riffFile(someFormat, chunk("data", someAudio[:41])), 10, nil},
		{"tags after a pipe's audio", streamed(open, open, someFormat, le(someAudio, someTags)), 100, nil},
		{"ID3v1 after a pipe's audio", streamed(0x7fff0024, 0x7fff0000, someFormat, le(someAudio, v1)), 100, nil},
		{"a chunk beyond the RIFF size", le(riffFile(someFormat, someData), odd), 100, nil},

		{"size left at 44", streamed(80, 44, someFormat, someAudio), 100, []WarningKind{Recovered}},
		{"stale inside a frame, then tags", streamed(80, 43, someFormat, le(someAudio, someTags)), 100, []WarningKind{Recovered}},
		{"size counts the tags", riffFile(someFormat, chunk("data", le(someAudio, someTags))), 100, []WarningKind{Recovered}},
		{"size too large, then tags", streamed(900036, 900000, someFormat, le(someAudio, someTags)), 100, []WarningKind{Recovered}},
		{"libsndfile's pipe", le(empty, empty, someAudio, streamed(8, 400, someFormat, nil)), 100, []WarningKind{Recovered}},
		{"joined files", le(riffFile(someFormat, chunk("data", first), someTags), riffFile(someFormat, chunk("data", second))), 100, []WarningKind{Recovered}},
		{"joined pipes", le(streamed(open, open, someFormat, first), streamed(open, open, someFormat, second)), 100, []WarningKind{Recovered}},
		{"a tag inside", streamed(open, open, someFormat, le(first, fullID3, second)), 100, []WarningKind{Recovered}},
		{"time stamps", streamed(0, 0, someFormat, stamped), 100, []WarningKind{Recovered}},
		{"joined to another format", le(riffFile(someFormat, someData), riffFile(format(tagPCM, 1, 16), someData)), 100, []WarningKind{Unread}},
		{"reserved room", le(riffFile(someFormat, someData), make([]byte, 300_000)), 100, []WarningKind{Unread}},
		{"text after", le(riffFile(someFormat, someData), strings.Repeat("<p>Thank you</p>\n", 9)), 100, []WarningKind{Unread}},
		{"cut short of nearly 2 GiB", streamed(0x7fffa024, 0x7fffa000, someFormat, someAudio), 100, []WarningKind{Truncated}},
		{"cut short in its tags", riffFile(someFormat, someData, someTags)[:460], 100, []WarningKind{Truncated}},
		{"mono's frame size doubled", riffFile(rawFormat(tagPCM, 2, 8000, 64000, 8, 16), someData), 100, []WarningKind{Inconsistent}},
		{"ID3v2 before", le(id3, riffFile(someFormat, someData)), 100, []WarningKind{Recovered}},
		{"missing pad byte", riffFile(someFormat, odd[:len(odd)-1], someData), 100, []WarningKind{Recovered}},
		{"data first", riffFile(someData, someFormat, someTags), 100, []WarningKind{Recovered}},
		{"size zero", streamed(0, 0, someFormat, someAudio), 100, []WarningKind{Recovered}},
		{"stale size", streamed(236, 200, someFormat, someAudio), 100, []WarningKind{Recovered}},
		{"second data chunk", riffFile(someFormat, chunk("data", someAudio[:120]), chunk("data", someAudio[120:])), 100, []WarningKind{Recovered}},
		{"cut short", streamed(9036, 9000, someFormat, someAudio), 100, []WarningKind{Truncated}},
		{"pipe cut inside a frame", streamed(math.MaxUint32, math.MaxUint32, someFormat, someAudio[:399]), 99, []WarningKind{Truncated}},
		{"wrong byte rate", riffFile(rawFormat(tagPCM, 2, 8000, 8000, 4, 16), someData), 100, []WarningKind{Inconsistent}},
		{"wrong frame size", riffFile(rawFormat(tagPCM, 2, 8000, 32000, 2, 16), someData), 100, []WarningKind{Inconsistent}},
	}
}

func TestStructures(t *testing.T) {
	for _, c := range structures() {
		bothWays(t, c.name, c.file, func(t *testing.T, in io.Reader) {
			a, err := ReadAll(in)
			check(t, err)
			sameSamples(t, a.Channels, int16s(someAudio[:4*c.frames]))
			sameWarnings(t, a.Warnings, c.warning...)
		})
		r := must(NewReader(bytes.NewReader(c.file)))
		for _, at := range []int{c.frames * 9 / 10, c.frames / 3} {
			check(t, r.SeekFrame(int64(at)))
			sameSamples(t, readInPieces(t, r, 7), int16s(someAudio[4*at:4*c.frames]))
		}
	}
}

func TestSilenceAfterAStaleSize(t *testing.T) {
	audio := le(someAudio, make([]byte, 300_000), someAudio)
	bothWays(t, "", streamed(436, 400, someFormat, audio), func(t *testing.T, in io.Reader) {
		a := must(ReadAll(in))
		sameSamples(t, a.Channels, int16s(audio))
		sameWarnings(t, a.Warnings, Recovered)
	})
}

func TestCoolEditFloats(t *testing.T) {
	file := riffFile(chunk("fmt ", le(format(tagPCM, 1, 32)[8:], uint16(2), uint16(1))), chunk("data", le([]float32{16384, -49152})))
	sameSamples(t, must(ReadAll(bytes.NewReader(file))).Channels, [][]float32{{0.5, -1.5}})
}

func TestSignaturesAreFoundAtAnyOffset(t *testing.T) {
	for at := range 80 {
		b := le(someAudio[:at], someTags)
		for from := range at + 1 {
			if got, none := findSignature(b, from, at+1), findSignature(b, from, at); got != at || none != -1 {
				t.Fatalf("from %d: got %d and %d, want %d and -1", from, got, none, at)
			}
		}
	}
}

func TestAPadByteIsNotASample(t *testing.T) {
	mono8 := format(tagPCM, 1, 8)
	for name, c := range map[string]struct {
		file []byte
		want []float32
	}{
		"padded":            {riffFile(mono8, chunk("data", []byte{192, 0, 64}), someTags), []float32{0.5, -1, -0.5}},
		"unpadded":          {riffFile(mono8, sized("data", 3, []byte{192, 0, 64})), []float32{0.5, -1, -0.5}},
		"SoX's pipe":        {streamed(0x7ffff024, 0x7ffff000, mono8, []byte{192, 0, 64, 0}), []float32{0.5, -1, -0.5}},
		"FFmpeg never pads": {streamed(math.MaxUint32, math.MaxUint32, mono8, []byte{192, 0}), []float32{0.5, -1}},
	} {
		bothWays(t, name, c.file, func(t *testing.T, in io.Reader) {
			r := must(NewReader(in))
			sameSamples(t, readInPieces(t, r, 1), [][]float32{c.want})
			sameWarnings(t, r.Warnings())
		})
	}
}

// Wherever a file is cut, the result is an error, or a warning and the start of the audio.
func TestEveryTruncation(t *testing.T) {
	step := 7
	if testing.Short() {
		step = 211
	}
	for _, name := range []string{"source.wav", "extensible-24.wav", "rf64.wav", "wave64.w64", "ima-adpcm.wav", "ms-adpcm.wav", "16.flac"} {
		file := fixture(name)
		whole := must(ReadAll(bytes.NewReader(file))).Channels
		for size := 0; size < len(file)-8; size += step {
			for _, in := range []io.Reader{bytes.NewReader(file[:size]), bytes.NewBuffer(file[:size])} {
				a, err := ReadAll(in)
				if err != nil {
					if !errors.Is(err, ErrInvalid) || size > 200 {
						t.Fatalf("%s cut to %d bytes: %v", name, size, err)
					}
					continue
				}
				n := len(a.Channels[0])
				sameSamples(t, a.Channels, [][]float32{whole[0][:n], whole[1][:n]})
				sameWarnings(t, a.Warnings, Truncated)
			}
		}
	}
}

func TestPast4GiB(t *testing.T) {
	if testing.Short() {
		t.Skip("searches 4 GiB for tags")
	}
	const size = 1<<32 + 4000
	for name, c := range map[string]struct {
		header  []byte
		warning []WarningKind
	}{
		"placeholder": {streamed(0x7ffff024, 0x7ffff000, someFormat, nil), nil},
		"overflowed":  {streamed(4036, 4000, someFormat, nil), []WarningKind{Recovered}},
	} {
		f := &sparseFile{size: int64(len(c.header)) + size}
		copy(f.head[:], c.header)
		r := must(NewReader(f))
		check(t, r.SeekFrame(size/4-10))
		if frames, rest := r.Info().Frames, len(readInPieces(t, r, 64)[0]); frames != size/4 || rest != 10 {
			t.Errorf("%s: got %d frames, and %d after seeking", name, frames, rest)
		}
		sameWarnings(t, r.Warnings(), c.warning...)
	}
}

type refusal struct {
	file   []byte
	kind   error
	phrase string
}

func refusals() []refusal {
	return []refusal{
		{nil, ErrInvalid, "empty"},
		{[]byte("RIFF\x00"), ErrInvalid, "ends inside its header"},
		{[]byte("\n<!DOCTYPE html><html>"), ErrInvalid, "HTML"},
		{[]byte("version https://git-lfs.github.com/spec/v1"), ErrInvalid, "Git LFS"},
		{[]byte("time,value\n0,1\n"), ErrInvalid, "text"},
		{riffFile(someFormat), ErrInvalid, "no audio (data) chunk"},
		{riffFile(someData), ErrInvalid, "no format (fmt) chunk"},
		{riffFile(format(tagPCM, 0, 16), someData), ErrInvalid, "0 channels"},
		{riffFile(format(tagPCM, MaxChannels+1, 16), someData), ErrInvalid, "1025 channels"},
		{riffFile(format(tagPCM, 1, 0), someData), ErrInvalid, "0 bits"},
		{riffFile(rawFormat(tagPCM, 1, 0, 0, 2, 16), someData), ErrInvalid, "rate 0"},
		{riffFile(rawFormat(tagPCM, 2, 8000, 64000, 8, 24), someData), ErrInvalid, "which end"},
		{riffFile(rawFormat(tagIMAADPCM, 2, 8000, 4000, 4, 4), someData), ErrInvalid, "too small"},
		{riffFile(format(tagPCM, 1, 64), someData), ErrUnsupported, "64-bit integers"},
		{riffFile(format(0x55, 1, 0), someData), ErrUnsupported, "MP3"},
		{riffFile(format(0x31, 1, 0), someData), ErrUnsupported, "GSM"},
		{riffFile(format(0x1234, 1, 16), someData), ErrUnsupported, "0x1234"},
		{[]byte("FORM\x00\x00\x00\x10AIFF"), ErrUnsupported, "AIFF"},
		{[]byte("\xff\xfb\x90\x00"), ErrUnsupported, "MP3"},
		{[]byte("\x00\x00\x00\x20ftypM4A "), ErrUnsupported, "M4A"},
		{[]byte("OggS\x00\x02"), ErrUnsupported, "Ogg"},
		{[]byte("\x1a\x45\xdf\xa3"), ErrUnsupported, "WebM"},
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range refusals() {
		bothWays(t, c.phrase, c.file, func(t *testing.T, in io.Reader) {
			_, err := ReadAll(in)
			wantError(t, err, c.phrase)
			if !errors.Is(err, c.kind) || strings.Contains(fmt.Sprint(err), "ffmpeg -i") != errors.Is(err, ErrUnsupported) {
				t.Errorf("got %v, want %v", err, c.kind)
			}
		})
	}
}

func TestHeadersCannotCauseAllocations(t *testing.T) {
	const huge = 0x70000000
	flac := slices.Clone(fixture("16.flac"))
	copy(flac[22:], "\xff\xff\xff\xff") // frames
	for name, file := range map[string][]byte{
		"data":       riffFile(someFormat, sized("data", huge, someAudio)),
		"data first": riffFile(sized("data", maxHeldAudio, someAudio)),
		"fmt":        riffFile(sized("fmt ", huge, someFormat[8:])),
		"LIST":       riffFile(someFormat, sized("LIST", huge, []byte("INFO"))),
		"LIST item":  riffFile(someFormat, chunk("LIST", le("INFO", sized("INAM", huge, []byte("ab")))), someData),
		"FLAC":       flac,
	} {
		bothWays(t, name, file, func(t *testing.T, in io.Reader) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := ReadAll(in)
			runtime.ReadMemStats(&after)
			if size := after.TotalAlloc - before.TotalAlloc; size > 2<<20 {
				t.Errorf("allocated %d bytes, with error %v", size, err)
			}
		})
	}
}

func TestTags(t *testing.T) {
	bext := make([]byte, 602)
	copy(bext, "take 1")
	copy(bext[320:], "2024-05-0606:30:00")
	unpadded := chunk("LIST", le("INFO", sized("INAM", 3, []byte("ab\x00")), chunk("IART", []byte("caf\xe9\x00"))))
	guano := chunk("guan", []byte("GUANO|Version: 1.0\r\nTimestamp: 2024-05-06T06:30:00\n"))
	for name, c := range map[string]struct {
		file []byte
		want map[string]string
	}{
		"FFmpeg": {fixture("pipe-ffmpeg.wav"), map[string]string{"title": "Tïtle", "artist": "Odd", "software": "Lavf59.27.100"}},
		"FLAC":   {fixture("16.flac"), map[string]string{"title": "Tïtle"}},
		"recorder": {riffFile(chunk("bext", bext), someFormat, someData, unpadded, guano), map[string]string{
			"title": "ab", "artist": "café", "bext.description": "take 1", "bext.date": "2024-05-06", "bext.time": "06:30:00",
			"guano.version": "1.0", "guano.timestamp": "2024-05-06T06:30:00",
		}},
	} {
		bothWays(t, name, c.file, func(t *testing.T, in io.Reader) {
			if got := must(ReadAll(in)).Tags; !maps.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
