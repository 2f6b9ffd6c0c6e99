package wavio

import (
	"bytes"
	"encoding/binary"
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

	"github.com/spectro/spectro/spectral/internal/source"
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

// The first seek scans for packets, and later ones start from the marks that it left.
func TestLaterFLACSeeksSkipTheAudio(t *testing.T) {
	const frames = 1 << 20
	if testing.Short() {
		t.Skip("encodes 2 MB")
	}
	f := &meteredFile{Reader: bytes.NewReader(encodeFLAC(noise(1, frames), 1024, false))}
	r := must(NewReader(f))
	check(t, errors.Join(r.SeekFrame(frames-5), r.SeekFrame(0)))
	f.read = 0
	if check(t, r.SeekFrame(frames-5000)); f.read > frames/2 {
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

// packetsOf returns a file's header, and then each of its packets.
func packetsOf(file []byte) (parts [][]byte) {
	s := source.New(bytes.NewReader(file))
	_, stream, _ := openFLAC(s, &findings{})
	parts = append(parts, file[:s.Pos])
	for scanner := stream.(*flacDecoder).scanner; ; {
		p, ok := scanner.next()
		if !ok {
			return parts
		}
		parts = append(parts, slices.Clone(p.bytes))
	}
}

func TestJoinedCutAndDamagedFLAC(t *testing.T) {
	const each = 2000
	x := noise(1, 50*each)
	file := encodeFLAC(x, each, false)
	p, all := packetsOf(file), x[0]
	packets := func(from, to int) []byte { return slices.Concat(p[1+from : 1+to]...) }
	silenced := func(from, to int) []float32 {
		return slices.Concat(all[:from*each], make([]float32, (to-from)*each), all[to*each:])
	}
	flipped := slices.Clone(p[8])
	flipped[100] ^= 1
	for name, c := range map[string]struct {
		file    []byte
		want    []float32
		warning WarningKind
	}{
		"joined":                {le(file, file, file), slices.Repeat(all, 3), Recovered},
		"joined by stream copy": {le(file, packets(0, 50), packets(0, 50)), slices.Repeat(all, 3), Recovered},
		"cut, then joined":      {le(p[0], packets(0, 9), p[10][:500], file), slices.Concat(all[:9*each], all), Recovered},
		"packets missing":       {le(p[0], packets(0, 10), packets(20, 50)), slices.Concat(all[:10*each], all[20*each:]), Recovered},
		"a wrong bit":           {le(p[0], packets(0, 7), flipped, packets(8, 50)), silenced(7, 8), Recovered},
		"a hole":                {le(p[0], packets(0, 7), p[8][:99], make([]byte, 9000), packets(10, 50)), silenced(7, 10), Recovered},
		"its start cut off":     {le(p[0][:22], pack(binary.BigEndian, uint32(50*each)), p[0][26:], packets(3, 50)), all[3*each:], Inconsistent},
		"no header":             {packets(3, 50), all[3*each:], Recovered},
		"cut, then zeros":       {le(file[:len(file)-99], make([]byte, 100_000)), all[:49*each], Truncated},
		"cut, then noise":       {le(file[:len(file)-99], fixture("source.wav")), all[:49*each], Truncated},
	} {
		bothWays(t, name, c.file, func(t *testing.T, in io.Reader) {
			a := must(ReadAll(in))
			sameSamples(t, a.Channels, [][]float32{c.want})
			sameWarnings(t, a.Warnings, c.warning)
		})
		r, got := must(NewReader(bytes.NewReader(c.file))), makeChannels(1, 300)
		for _, at := range []int{len(c.want) - 300, 8*each - 100, len(c.want) / 2, 10*each - 1, len(c.want) * 9 / 10} {
			check(t, r.SeekFrame(int64(at)))
			must(r.Read(got))
			sameSamples(t, got, [][]float32{c.want[at : at+300]})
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
