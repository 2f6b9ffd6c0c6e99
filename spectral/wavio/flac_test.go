package wavio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/mewkiz/flac"
	"github.com/mewkiz/flac/frame"
	"github.com/mewkiz/flac/meta"
)

// encodeFLAC rounds x to 16 bits, in place, and returns it as FLAC of unstated length.
func encodeFLAC(x [][]float32, packetFrames int, variable bool) []byte {
	var b bytes.Buffer
	e := must(flac.NewEncoder(&b, &meta.StreamInfo{
		BlockSizeMin: 16, BlockSizeMax: 65535, SampleRate: 48000, NChannels: uint8(len(x)), BitsPerSample: 16,
	}))
	for at := 0; at < len(x[0]); {
		n := packetFrames
		if variable {
			n -= at % 101
		}
		n = min(n, len(x[0])-at)
		f := &frame.Frame{Header: frame.Header{
			HasFixedBlockSize: !variable, BlockSize: uint16(n), SampleRate: 48000, Channels: frame.Channels(len(x) - 1), BitsPerSample: 16,
		}}
		for _, channel := range x {
			ints := make([]int32, n)
			for i := range ints {
				ints[i] = int32(channel[at+i] * 32768)
				channel[at+i] = float32(ints[i]) / 32768
			}
			f.Subframes = append(f.Subframes, &frame.Subframe{SubHeader: frame.SubHeader{Pred: frame.PredVerbatim}, Samples: ints, NSamples: n})
		}
		at += must(n, e.WriteFrame(f))
	}
	return must(&b, e.Close()).Bytes()
}

// A meteredFile counts the bytes read from it.
type meteredFile struct {
	*bytes.Reader
	read int
}

func (f *meteredFile) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	f.read += n
	return n, err
}

func TestFLACSeeks(t *testing.T) {
	for _, variable := range []bool{false, true} {
		want := noise(2, 200_001)
		file := encodeFLAC(want, 1000, variable)
		bothWays(t, fmt.Sprint("variable=", variable), file, func(t *testing.T, in io.Reader) {
			a := must(ReadAll(in))
			sameSamples(t, a.Channels, want)
			sameWarnings(t, a.Warnings)
		})
		r := must(NewReader(bytes.NewReader(file)))
		got := makeChannels(2, 1)
		for _, at := range []int{200_000, 99_999, 100_000, 0, 170_123, 9_000} {
			check(t, r.SeekFrame(int64(at)))
			must(r.Read(got))
			sameSamples(t, got, [][]float32{want[0][at : at+1], want[1][at : at+1]})
		}
	}
}

func TestFLACSeekingSkipsTheAudio(t *testing.T) {
	if testing.Short() {
		t.Skip("encodes 4 MB")
	}
	const frames = 2 << 20
	f := &meteredFile{Reader: bytes.NewReader(encodeFLAC(noise(1, frames), 1024, false))}
	check(t, must(NewReader(f)).SeekFrame(frames-5))
	if f.read > frames/2 {
		t.Errorf("read %d of %d bytes", f.read, f.Size())
	}
}

func TestFLACAt24kHzLogsNothing(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	a := must(ReadAll(bytes.NewReader(fixture("24-at-24k.flac"))))
	sameSamples(t, a.Channels, int16s(fixture("source.wav")[44:]))
	if a.Rate != 24000 || logged.Len() > 0 {
		t.Errorf("got %d Hz, and the log %q", a.Rate, &logged)
	}
}

func TestDamagedFLACIsNeverMisread(t *testing.T) {
	for _, name := range []string{"16.flac", "24-at-24k.flac"} {
		for at := 300; at < len(fixture(name)); at += 97 {
			file := fixture(name)
			file[at] ^= 0x10
			a, err := ReadAll(bytes.NewReader(file))
			if !errors.Is(err, ErrInvalid) && (err != nil || len(a.Warnings) == 0) {
				t.Errorf("%s with byte %d changed: got %v and no warning", name, at, err)
			}
		}
	}
}

func TestAfterTheFLACAudio(t *testing.T) {
	file := fixture("16.flac")
	for name, c := range map[string]struct {
		after   []byte
		warning []WarningKind
	}{"ID3v1": {le("TAG", make([]byte, 125)), nil}, "zeros": {make([]byte, 9000), nil}} {
		bothWays(t, name, slices.Concat(file, c.after), func(t *testing.T, in io.Reader) {
			a := must(ReadAll(in))
			sameSamples(t, a.Channels, int16s(fixture("source.wav")[44:]))
			sameWarnings(t, a.Warnings, c.warning...)
		})
	}
}
