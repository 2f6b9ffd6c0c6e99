package wavio

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"testing"
	"testing/iotest"
)

// int16s decodes interleaved stereo without the package's help.
func int16s(b []byte) [][]float32 {
	x := makeChannels(2, len(b)/4)
	for i := range len(b) / 2 {
		x[i%2][i/2] = float32(int16(binary.LittleEndian.Uint16(b[2*i:]))) / 32768
	}
	return x
}

func TestFilesOfOtherPrograms(t *testing.T) {
	source := int16s(fixture("source.wav")[44:])
	for _, c := range []struct {
		name, container string
		encoding        Encoding
		decoded         string // where lossy
	}{
		{"source.wav", "RIFF", PCM16, ""},
		{"rifx-16.wav", "RIFX", PCM16, ""},
		{"extensible-24.wav", "RIFF", PCM24, ""},
		{"float-32.wav", "RIFF", Float32, ""},
		{"float-64.wav", "RIFF", Float64, ""},
		{"wave64.w64", "Wave64", PCM16, ""},
		{"rf64.wav", "RF64", PCM16, ""},
		{"pipe-ffmpeg.wav", "RIFF", PCM16, ""},
		{"pipe-ffmpeg-rf64.wav", "RF64", PCM16, ""},
		{"pipe-ffmpeg.w64", "Wave64", PCM16, ""},
		{"pipe-ffmpeg.flac", "FLAC", FLAC, ""},
		{"pipe-sox.wav", "RIFF", PCM16, ""},
		{"16.flac", "FLAC", FLAC, ""},
		{"a-law.wav", "RIFF", ALaw, "a-law.raw"},
		{"mu-law.wav", "RIFF", MuLaw, "mu-law.raw"},
		{"ima-adpcm.wav", "RIFF", IMAADPCM, "ima-adpcm.raw"},
		{"ms-adpcm.wav", "RIFF", MSADPCM, "ms-adpcm.raw"},
	} {
		want := source
		if c.decoded != "" {
			want = int16s(fixture(c.decoded))
		}
		bothWays(t, c.name, fixture(c.name), func(t *testing.T, in io.Reader) {
			r := must(NewReader(in))
			sameSamples(t, readInPieces(t, r, 100), want)
			sameWarnings(t, r.Warnings())
			if got := r.Info(); got.Container != c.container || got.Encoding != c.encoding || got.Rate != 8000 || got.Frames != int64(len(want[0])) {
				t.Errorf("got %+v", got)
			}
		})
		for _, frame := range []int{0, 1, 505, 777, len(want[0]), 1 << 30} {
			bothWays(t, fmt.Sprint(c.name, "/from", frame), fixture(c.name), func(t *testing.T, in io.Reader) {
				r := must(NewReader(in))
				check(t, r.SeekFrame(int64(frame)))
				from := min(frame, len(want[0]))
				sameSamples(t, readInPieces(t, r, 333), [][]float32{want[0][from:], want[1][from:]})
			})
		}
	}
}

// Every depth, in both byte orders and both forms of the format chunk, with its extreme values.
func TestIntegerDepths(t *testing.T) {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		for bits := 1; bits <= 32; bits++ {
			channels, width := 1+bits%5, (bits+7)/8
			want := noise(channels, 67)
			want[0][0], want[0][1] = -1, 1
			var data []byte
			for i := range want[0] {
				for c := range want {
					v := min(int64(float64(want[c][i])*(1<<31)), math.MaxInt32) >> (32 - bits) << (32 - bits)
					want[c][i] = float32(v) / (1 << 31)
					sample := pack(binary.BigEndian, int32(v))[:width]
					if width == 1 {
						sample[0] += 128
					} else if order == binary.LittleEndian {
						slices.Reverse(sample)
					}
					data = append(data, sample...)
				}
			}
			common := pack(order, uint16(channels), uint32(8000), uint32(8000*channels*width), uint16(channels*width))
			for form, body := range map[string][]byte{
				"plain": pack(order, uint16(tagPCM), common, uint16(bits)),
				"extensible": pack(order, uint16(tagExtensible), common, uint16(8*width), uint16(22), uint16(bits),
					uint32(0), uint32(tagPCM), uint16(0), uint16(0x10), guidStandard),
			} {
				magic := map[binary.ByteOrder]string{binary.LittleEndian: "RIFF", binary.BigEndian: "RIFX"}[order]
				file := pack(order, "WAVEfmt ", uint32(len(body)), body, "data", uint32(len(data)), data)
				bothWays(t, fmt.Sprint(magic, "/", form, bits), pack(order, magic, uint32(len(file)), file), func(t *testing.T, in io.Reader) {
					r := must(NewReader(in))
					sameSamples(t, readInPieces(t, r, 50), want)
					sameWarnings(t, r.Warnings())
					if r.Info().Bits != bits {
						t.Errorf("got %d bits", r.Info().Bits)
					}
				})
			}
		}
	}
}

func TestFloatsAreKeptUnlessNotFinite(t *testing.T) {
	in := []float64{1, 2, -math.MaxFloat32, 4, 3.5, math.NaN(), -1e-30, math.Inf(1), math.Inf(-1), -2}
	narrow := make([]float32, len(in))
	for i, x := range in {
		narrow[i] = float32(x)
	}
	for bits, data := range map[uint16][]byte{32: le(narrow), 64: le(in)} {
		a := must(ReadAll(bytes.NewReader(riffFile(format(tagFloat, 1, bits), chunk("data", data)))))
		sameSamples(t, a.Channels, [][]float32{{1, 2, -math.MaxFloat32, 4, 3.5, 0, -1e-30, 0, 0, -2}})
		sameWarnings(t, a.Warnings, NonFinite)
	}
}

func TestSeekingBack(t *testing.T) {
	for _, name := range []string{"source.wav", "ms-adpcm.wav", "16.flac"} {
		r := must(NewReader(bytes.NewReader(fixture(name))))
		all := readInPieces(t, r, 512)
		check(t, r.SeekFrame(600))
		sameSamples(t, readInPieces(t, r, 512), [][]float32{all[0][600:], all[1][600:]})
		wantError(t, r.SeekFrame(-1), "-1")
	}
	r := must(NewReader(newPipe(fixture("source.wav"))))
	check(t, r.SeekFrame(10))
	wantError(t, r.SeekFrame(9), "does not seek")
}

func TestRecordingInsideALargerFile(t *testing.T) {
	in := bytes.NewReader(append([]byte("other bytes"), fixture("source.wav")...))
	must(in.Seek(11, io.SeekStart))
	sameSamples(t, must(ReadAll(in)).Channels, int16s(fixture("source.wav")[44:]))
}

func TestAFailingInputIsNotAnEnd(t *testing.T) {
	broken := errors.New("the disk failed")
	for _, name := range []string{"source.wav", "ima-adpcm.wav", "16.flac"} {
		for _, size := range []int{0, 30, 1000} {
			_, err := ReadAll(io.MultiReader(bytes.NewReader(fixture(name)[:size]), iotest.ErrReader(broken)))
			if !errors.Is(err, broken) {
				t.Errorf("%s after %d bytes: got %v", name, size, err)
			}
		}
	}
}

func TestReadChecksItsSlices(t *testing.T) {
	r := must(NewReader(bytes.NewReader(fixture("source.wav"))))
	_, err := r.Read(makeChannels(1, 4))
	wantError(t, err, "1 slices for 2 channels")
	_, err = r.Read([][]float32{make([]float32, 4), make([]float32, 5)})
	wantError(t, err, "equal lengths")
}

func BenchmarkRead(b *testing.B) {
	const frames = 1 << 20
	for _, channels := range []int{1, 2, 6} {
		x := noise(channels, frames)
		for _, e := range []Encoding{PCM16, PCM24, Float32, FLAC} {
			b.Run(fmt.Sprint(e, "/", channels, "ch"), func(b *testing.B) {
				var file []byte
				if e == FLAC {
					file = encodeFLAC(x, 4096, false)
				} else {
					file = encode(WriterConfig{Rate: 48000, Channels: channels, Encoding: e}, x)
				}
				dst := makeChannels(channels, 1<<15)
				for b.Loop() {
					for r, err := NewReader(bytes.NewReader(file)); err == nil; {
						_, err = r.Read(dst)
					}
				}
				b.ReportMetric(float64(b.N*frames*channels)/b.Elapsed().Seconds()/1e6, "Msamples/s")
			})
		}
	}
}
