package viewer

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/spectro/spectro/cmd/spectro/internal/input"
	"github.com/spectro/spectro/spectral"
)

// The rate of the sound that the page plays, and the range of hearing, in Hz.
const (
	soundRate    = 48000
	lowestHeard  = 10
	highestHeard = 21000
)

// sound answers with a region's band, at a speed, as float32 samples. It is
// computed only as fast as the page takes it.
func (s *Server) sound(q *request) error {
	speed := q.number("speed", 1e-3, 1e6)
	r, err := s.region(q)
	if err != nil {
		return err
	}
	v, err := newVoice(r, speed)
	if err != nil {
		return err
	}
	var data []byte
	send := func(chunk []float32) error {
		samples, err := v.next(q.ctx, chunk)
		if err == nil {
			data, _ = binary.Append(data[:0], binary.LittleEndian, samples)
			_, err = q.Write(data)
		}
		return err
	}
	if err := s.reading(q.ctx, r, send); err != nil {
		return err
	}
	return send(nil)
}

// A voice makes a band audible. Of I/Q it is the upper sideband: the band's low edge sounds at 0 Hz.
type voice struct {
	region
	streams      []*spectral.FrameStream // for each track
	parts        [2][]float32
	middle, half float64 // of an I/Q band: its centre, and half its width as it is heard
	read, heard  int64
}

func newVoice(r region, speed float64) (*voice, error) {
	v := &voice{region: r, middle: (r.low + r.high) / 2, half: min(max((r.high-r.low)*speed, lowestHeard), highestHeard) / 2}
	band := spectral.FIRConfig{Rate: soundRate, Attenuation: 80}
	switch low, high := r.low*speed, r.high*speed; {
	case r.IQ:
		band.Lowpass = v.half
	case low > highestHeard-lowestHeard:
		return nil, errors.New("this band is above hearing; choose a slower speed")
	case r.Rate*speed < 1000:
		return nil, errors.New("this recording is below hearing; choose a faster speed")
	default:
		if low >= lowestHeard {
			band.Highpass = low
		}
		if high < highestHeard && r.high < r.Rate/2 {
			band.Lowpass = max(high, low+lowestHeard)
		}
	}
	var rates spectral.ResamplerConfig
	rates.From, rates.To = input.Ratio(r.Rate*speed, soundRate)
	resampler, err := spectral.NewResampler(nil, rates)
	if err != nil {
		return nil, err
	}
	taps := []float32{1}
	if band.Highpass > 0 || band.Lowpass > 0 {
		if taps, err = spectral.DesignFIR(band); err != nil {
			return nil, err
		}
	}
	filter, err := spectral.NewConvolver(nil, taps, spectral.ConvolverConfig{Mode: spectral.ModeSame})
	if err != nil {
		return nil, err
	}
	for range r.tracks() {
		v.streams = append(v.streams, spectral.Chain(resampler.NewStream(), filter.NewStream()))
	}
	return v, nil
}

// next returns the sound that a chunk completes or, for nil, the rest. It may change the chunk.
func (v *voice) next(ctx context.Context, chunk []float32) (_ []float32, err error) {
	n := len(chunk) / len(v.streams)
	if v.IQ {
		err = spectral.ShiftFrequency(chunk[:n], chunk[n:], v.read, -v.middle, v.Rate)
		v.read += int64(n)
	}
	for i := 0; i < len(v.streams) && err == nil; i++ {
		if chunk == nil {
			v.parts[i], err = v.streams[i].Flush(ctx, v.parts[i][:0])
		} else {
			v.parts[i], err = v.streams[i].Push(ctx, v.parts[i][:0], chunk[i*n:][:n])
		}
	}
	if v.IQ && err == nil {
		err = spectral.ShiftFrequency(v.parts[0], v.parts[1], v.heard, v.half, soundRate)
		v.heard += int64(len(v.parts[0]))
	}
	return v.parts[0], err
}
