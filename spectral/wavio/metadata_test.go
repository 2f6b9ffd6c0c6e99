package wavio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/mewkiz/flac"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

func broadcast(date, clock string, samples uint64) []byte {
	b := make([]byte, 602)
	copy(b, "take 1")
	copy(b[320:], date+clock)
	copy(b[338:], le(samples))
	return chunk("bext", append(b, "A=PCM\r\n"...))
}

func guano(fields string) []byte { return chunk("guan", []byte("GUANO|Version: 1.0\n"+fields)) }

func comment(text string) []byte { return chunk("LIST", le("INFO", chunk("ICMT", []byte(text)))) }

func metadataOf(chunks ...[]byte) *Metadata {
	return must(ReadAll(bytes.NewReader(riffFile(someFormat, someData, slices.Concat(chunks...))))).Metadata
}

func TestMetadataIsKeptAndCorrected(t *testing.T) {
	m := metadataOf(broadcast("2024-05-06", "23:59:59", 86399*8000),
		guano("Loc Position: 51.5 -0.1\nSamplerate: 8000\nLength: 60\nTimestamp: 2024-05-06T23:59:59+02:00\n"))
	m.Speakers = 0x3f
	m.Tags = append(m.Tags, Tag{"ARTIST", "Ä"}, Tag{"artist", "B"}, Tag{"AlbumArtist", "C"}, Tag{"AlbumArtist", "D\nE"})
	m.Skip(1.5)
	m.Select([]int{2, 4})
	want := map[string]string{
		"bext.description": "take 1", "bext.date": "2024-05-07", "bext.time": "00:00:00", "bext.timereference": "8000", "bext.history": "A=PCM",
		"guano.version": "1.0", "guano.loc position": "51.5 -0.1", "guano.samplerate": "16000", "guano.length": "0.250000",
		"guano.timestamp": "2024-05-07T00:00:00.5+02:00", "artist": "Ä; B", "albumartist": "C; D\nE",
	}
	for _, e := range []Encoding{PCM16, FLAC} {
		cfg := WriterConfig{Rate: 16000, Channels: 2, Encoding: e, Metadata: m, Mark: e == FLAC}
		piped := maps.Clone(want)
		delete(piped, "guano.length")
		for file, want := range map[string]map[string]string{string(encodeToFile(t, cfg, noise(2, 4000))): want, string(encode(cfg, noise(2, 4000))): piped} {
			r := must(NewReader(bytes.NewBufferString(file)))
			if got := r.Metadata(); !maps.Equal(r.Tags(), want) || got.Speakers != 0x14 || r.Info().Marked != cfg.Mark || got.Tags[got.index("guano.loc position")].Key != "guano.Loc Position" {
				t.Errorf("%v: got %+v, want %q", e, got, want)
			}
			if n := len(readInPieces(t, r, 999)[0]); n != 4000 || len(r.Warnings()) > 0 {
				t.Errorf("%v: got %d frames and the warnings %q", e, n, r.Warnings())
			}
		}
	}
}

func TestStartTimes(t *testing.T) {
	for _, c := range []struct {
		chunk       []byte
		start, then string // at the first frame, and 61.25 s on
	}{
		{guano("Timestamp: 2024-06-01T22:10:05"), "2024-06-01T22:10:05", "2024-06-01T22:11:06.25"},
		{guano("Timestamp: 2024-06-01 22:10:05.5-4:00"), "2024-06-01T22:10:05.5-04:00", "2024-06-01T22:11:06.75-04:00"},
		{guano("TE: 10\nTimestamp: 2024-06-01T22:10:05Z"), "2024-06-01T22:10:05Z", "2024-06-01T22:10:11.125Z"},
		{comment("Recorded at 23:59:00 31/12/2023 (UTC+5:30) by AudioMoth 0"), "2023-12-31T23:59:00+05:30", "2024-01-01T00:00:01.25+05:30"},
		{broadcast("2024:05:06", "06-30-00", 3600*8000), "2024-05-06T06:30:00", "2024-05-06T06:31:01.25"},
		{broadcast("2024-05-06", "06:30:00", 23400*8000+800), "2024-05-06T06:30:00.1", "2024-05-06T06:31:01.35"},
		{broadcast("0000-00-00", "00:00:00", 0), "0001-01-01T00:00:00", "0001-01-01T00:00:00"},
	} {
		m := metadataOf(c.chunk)
		start := formatTime(m.Start())
		m.Skip(61.25)
		a := must(ReadAll(bytes.NewReader(encode(WriterConfig{Rate: 44100, Channels: 1, Metadata: m}, noise(1, 1)))))
		if then := formatTime(a.Metadata.Start()); start != c.start || then != c.then {
			t.Errorf("got %s and then %s, want %s and %s", start, then, c.start, c.then)
		}
	}
	var m Metadata
	m.SetStart(time.Date(2024, 6, 1, 5, 30, 0, 0, time.FixedZone("", 7200)), true)
	if got := formatTime(m.Start()); got != "2024-06-01T05:30:00+02:00" {
		t.Errorf("got %s", got)
	}
}

func TestCentreFrequenciesAreKept(t *testing.T) {
	for _, hz := range []float64{145.8e6, 5.8e9, 1000.5} {
		var m Metadata
		m.SetCenter(hz)
		file := encode(WriterConfig{Rate: 8000, Channels: 2, Metadata: &m, Mark: true}, noise(2, 1))
		if r := must(NewReader(bytes.NewReader(file))); r.Metadata().Center() != hz || !r.Info().Marked {
			t.Errorf("got %v and %+v, want %v and a mark", r.Metadata().Center(), r.Info(), hz)
		}
	}
}

// Every code of the small encodings, and random bits in the others.
func TestExactCopies(t *testing.T) {
	data := make([]byte, 256, 4800)
	for i := range data {
		data[i] = byte(i)
	}
	data = append(data, le(math.NaN(), math.Inf(-1), float32(math.Inf(1)), float32(0))...)
	for _, x := range noise(1, cap(data)-len(data))[0] {
		data = append(data, byte(math.Float32bits(x))&^0x40) // no NaN that signals
	}
	for e := Float32; e <= MuLaw; e++ {
		r := must(NewReader(bytes.NewReader(riffFile(format(e.formatTag(), 2, uint16(8*e.width())), chunk("data", data)))))
		x := pcm.Make[float64](2, int(r.Info().Frames))
		must(r.ReadExact(x))
		var b bytes.Buffer
		w := must(NewWriter(&b, WriterConfig{Rate: 8000, Channels: 2, Encoding: e}))
		check(t, errors.Join(w.WriteExact(x), w.Close()))
		if !bytes.HasSuffix(b.Bytes(), data) {
			t.Errorf("%v changed", e)
		}
	}
}

// What is written as FLAC is read back exactly, by this package and by another decoder.
func TestWritingFLAC(t *testing.T) {
	for _, c := range [][3]int{{1, 8, 1}, {2, 16, 9000}, {2, 24, 4096}, {3, 12, 5000}, {8, 20, 17}} {
		channels, depth, frames := c[0], c[1], c[2]
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			x, full := noise(channels, frames), math.Ldexp(1, depth-1)
			for c := range x {
				for i, v := range x[c] {
					// Smooth, then loud noise, silence, and steps that leave low bits unused.
					y := [4]float64{0.8*math.Sin(float64(i)/30) + float64(v)/1000, float64(v), 0, math.Round(float64(v)*8) / 8}[i/2300]
					x[c][i] = float32(math.Round(y*full) / full)
				}
			}
			file := encodeToFile(t, WriterConfig{Rate: 96001, Channels: channels, Encoding: FLAC, Bits: depth}, x)
			a := must(ReadAll(bytes.NewReader(file)))
			sameSamples(t, a.Channels, x)
			sameWarnings(t, a.Warnings)
			theirs, stream := make([][]float32, channels), must(flac.New(bytes.NewReader(file)))
			for f, err := stream.ParseNext(); !errors.Is(err, io.EOF); f, err = stream.ParseNext() {
				check(t, err)
				for c, sub := range f.Subframes {
					for _, v := range sub.Samples {
						theirs[c] = append(theirs[c], float32(float64(v)/full))
					}
				}
			}
			sameSamples(t, theirs, x)
			if int(stream.Info.NSamples) != frames || stream.Info.SampleRate != 96001 {
				t.Errorf("got %+v", stream.Info)
			}
		})
	}
}

func TestZeroValues(t *testing.T) {
	var r Reader
	var w Writer
	_, read := r.Read(nil)
	_, exact := r.ReadExact(nil)
	for _, err := range []error{read, exact, r.SeekFrame(1), w.Write(nil), w.WriteExact(nil), w.Close()} {
		wantError(t, err, "did not come from")
	}
	_, err := new(Audio).Buffer()
	wantError(t, err, "0 channels")
	if w.Clipped() != 0 || r.Tags() != nil || r.Warnings() != nil || len(new(Audio).Mono()) != 0 {
		t.Error("a getter returns something")
	}
}
