package audio

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"testing"

	"github.com/spectro/spectro/spectral/internal/pcm"
	"github.com/spectro/spectro/spectral/internal/source"
	"github.com/spectro/spectro/spectral/internal/tagtext"
	"github.com/spectro/spectro/spectral/wavio"
)

var lossyFixtures = []string{"mpeg1.mp3", "mpeg2.mp3", "mpeg25.mp3", "vorbis.ogg", "celt.opus", "silk.opus", "hybrid.opus"}

// asFFmpeg returns FFmpeg's decoding of a fixture.
func asFFmpeg(name string) *wavio.Audio {
	a := must(wavio.ReadFile(formats + name + ".flac"))
	for _, x := range a.Channels {
		for i := range x {
			x[i] *= 2
		}
	}
	return a
}

func decoded(t *testing.T, file []byte) [][]float32 {
	t.Helper()
	return rest(t, must(NewReader(bytes.NewReader(file), Config{})))
}

func TestLossyCodecsMatchFFmpeg(t *testing.T) {
	for _, name := range lossyFixtures {
		want := asFFmpeg(name)
		bothWays(t, name, fixture(name), Config{}, func(t *testing.T, r *Reader) {
			promised := r.Info().Frames
			holds(t, r, want.Channels, 1e-5)
			if info := r.Info(); info.Rate != float64(want.Rate) || info.Seekable && promised != info.Frames || r.Metadata().Get("title") != "Tïtle" {
				t.Errorf("got %+v, a promise of %d frames and the tags %v", info, promised, r.Metadata().Tags)
			}
		})
	}
}

// Enough copies to pass several of a scanner's marks.
func TestJoinedLossyFiles(t *testing.T) {
	for name, c := range map[string]struct {
		copies   int
		warnings []wavio.WarningKind
	}{"mpeg1.mp3": {250, []wavio.WarningKind{wavio.Recovered}}, "celt.opus": {160, nil}, "vorbis.ogg": {3, nil}} {
		if testing.Short() {
			c.copies = 3
		}
		want := decoded(t, fixture(name))
		for i := range want {
			want[i] = slices.Repeat(want[i], c.copies)
		}
		holds(t, must(NewReader(bytes.NewReader(bytes.Repeat(fixture(name), c.copies)), Config{})), want, 1e-5, c.warnings...)
	}
	for _, pair := range [][2]string{{"mpeg1.mp3", "mpeg2.mp3"}, {"vorbis.ogg", "celt.opus"}} {
		bothWays(t, pair[0], slices.Concat(fixture(pair[0]), fixture(pair[1])), Config{}, func(t *testing.T, r *Reader) {
			holds(t, r, decoded(t, fixture(pair[0])), 0, wavio.Unread)
		})
	}
}

func TestLossyFilesCutShort(t *testing.T) {
	for _, name := range lossyFixtures {
		whole := decoded(t, fixture(name))
		bothWays(t, name, fixture(name)[:len(fixture(name))-20], Config{}, func(t *testing.T, r *Reader) {
			got := rest(t, r)
			near(t, got, pcm.Cut(whole, 0, len(got[0])), 0)
			if w := r.Warnings(); len(got[0]) < len(whole[0])/2 || len(w) != 1 || w[0].Kind != wavio.Truncated {
				t.Errorf("got %d of %d frames and the warnings %q", len(got[0]), len(whole[0]), w)
			}
		})
	}
}

func TestAroundMP3Audio(t *testing.T) {
	file := fixture("mpeg25.mp3")
	want, bare := decoded(t, file), file[tagtext.ID3Size(file):]
	for name, c := range map[string]struct {
		file     []byte
		warnings []wavio.WarningKind
	}{
		"ID3v1":         {le(file, "TAG", make([]byte, 125)), nil},
		"padding":       {le(file[:len(file)-len(bare)], make([]byte, 3000), bare, make([]byte, 3000)), nil},
		"part of frame": {le(bare[50:90], bare), []wavio.WarningKind{wavio.Recovered}},
	} {
		bothWays(t, name, c.file, Config{}, func(t *testing.T, r *Reader) { holds(t, r, want, 0, c.warnings...) })
	}
}

// pageStarts returns where each of an Ogg file's pages starts, and then its size.
func pageStarts(file []byte) []int {
	starts, pager := []int{0}, oggPager{src: source.New(bytes.NewReader(file))}
	for _, _, ok := pager.next(); ok; _, _, ok = pager.next() {
		starts = append(starts, int(pager.src.Pos))
	}
	return starts
}

// seal puts right the checksum of each page whose sizes fit.
func seal(file []byte) []byte {
	file = slices.Clone(file)
	for b := file; len(b) > oggHeaderSize && len(b) > oggHeaderSize+int(b[oggHeaderSize-1]) && source.HasAt(b, 0, "OggS"); {
		size := oggHeaderSize + int(b[oggHeaderSize-1])
		for _, n := range b[oggHeaderSize:size] {
			size += int(n)
		}
		size = min(size, len(b))
		binary.LittleEndian.PutUint32(b[oggChecksumAt:], new(oggPager).checksum(b[:size]))
		b = b[size:]
	}
	return file
}

func TestADamagedOggPageKeepsTheTime(t *testing.T) {
	for _, name := range []string{"vorbis.ogg", "celt.opus"} {
		file := fixture(name)
		whole := decoded(t, file)
		file[pageStarts(file)[3]+28] ^= 1
		want := decoded(t, file)
		bothWays(t, name, file, Config{}, func(t *testing.T, r *Reader) { holds(t, r, want, 0, wavio.Recovered) })
		if len(want[0]) != len(whole[0]) {
			t.Errorf("%s: got %d frames, want %d", name, len(want[0]), len(whole[0]))
		} else if n := len(whole[0]); name == "vorbis.ogg" {
			near(t, pcm.Cut(want, n-100, n), pcm.Cut(whole, n-100, n), 0)
		}
	}
}

func TestOpusPackets(t *testing.T) {
	for packet, want := range map[string]string{
		"\x00abc": "abc", "\x01abcd": "ab|cd", "\x02\x01abcd": "a|bcd", "\x03\x03abc": "a|b|c",
		"\x03\xc3\x02\x00\x01abc..": "|a|bc", "\x02\x09abc": "", "\x03\x42\xff": "",
	} {
		if got := string(bytes.Join(splitOpus([]byte(packet)), []byte("|"))); got != want {
			t.Errorf("%q: got %q, want %q", packet, got, want)
		}
	}
	const pause = 9 << 3 // 20 ms of wideband speech, with no bytes
	x, err := (&opusCodec{channels: 1, gain: 1}).newDecoder()([]byte{pause})
	check(t, err)
	near(t, [][]float32{x}, [][]float32{make([]float32, 960)}, 0)
}

// The samples are those of libopus 1.6.1.
func TestAPauseInOpusSpeech(t *testing.T) {
	speech := must(hex.DecodeString("08820209781d8b2b1cd14cfefcedd3fa62ba830c002fa8e2c89d28"))
	decode := (&opusCodec{channels: 1, gain: 1 << 15}).newDecoder()
	for _, c := range []struct {
		packet []byte
		want   []float32
	}{{speech, []float32{-92, -158, -220, -278}}, {speech[:1], []float32{559, 555, 554, 557}}, {speech, []float32{-138, -194, -246, -293}}} {
		near(t, [][]float32{must(decode(c.packet))[400:404]}, [][]float32{c.want}, 0)
	}
}

func TestSeeksInOpusSpeechStartEarlier(t *testing.T) {
	for name, want := range map[string]int64{"celt.opus": 2 * opusRate, "silk.opus": 8 * opusRate} {
		const frame = 10 * opusRate
		r := must(NewReader(bytes.NewReader(bytes.Repeat(fixture(name), 80)), Config{}))
		if early := frame - r.cursor.Stream.SeekNear(frame); early < want || early > want+longestOpusPacket {
			t.Errorf("%s: decoding starts %d frames early, want %d", name, early, want)
		}
	}
}

func TestOpusGain(t *testing.T) {
	file := fixture("celt.opus")
	want := decoded(t, file)
	copy(file[bytes.Index(file, []byte("OpusHead"))+16:], le(int16(-20*256)))
	for i := range want[0] {
		want[0][i] /= 10
	}
	near(t, decoded(t, seal(file)), want, 1e-7)
}

// FuzzReader requires, of any bytes, a refusal or finite samples, and the same
// samples from a file, from a pipe and after seeking.
func FuzzReader(f *testing.F) {
	for _, name := range lossyFixtures {
		f.Add(fixture(name))
	}
	for _, name := range []string{"16.aiff", "float-32.aifc"} {
		f.Add(fixture(name)[:400])
	}
	f.Add(numPy("<c8", "True", "2, 2", make([]byte, 32)))
	f.Add([]byte("Title\n\nTime (ms);\"a\";b\n0;1,5;2\n10;2,5;3\n20;1;1\n"))
	f.Add([]byte("date,x\n2024-01-01 10:00:00Z,1\n2024-01-01 10:00:01Z,2e3\n"))
	f.Fuzz(func(t *testing.T, b []byte) {
		b = seal(b)
		cfg := Config{Rate: float64(len(b) % 2)}
		file, err := NewReader(bytes.NewReader(b), cfg)
		if err != nil {
			return
		}
		defer file.Close()
		start := func(r *Reader, frames int) [][]float32 {
			x := pcm.Make[float32](r.Info().Channels, frames)
			n, _ := r.Read(x)
			return pcm.Cut(x, 0, n)
		}
		want := start(file, 16384/file.Info().Channels)
		if slices.ContainsFunc(slices.Concat(want...), func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
			t.Fatal("a sample is not finite")
		}
		n := len(want[0])
		if pipe, err := NewReader(bytes.NewBuffer(b), cfg); err == nil {
			defer pipe.Close()
			near(t, start(pipe, n), want, 0)
		}
		check(t, file.SeekFrame(int64(n/2)))
		near(t, start(file, n-n/2), pcm.Cut(want, n/2, n), 0)
	})
}
