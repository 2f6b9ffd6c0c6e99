package wavio

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/go-audio/audio"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

// Buffer returns an interleaved copy of a for the go-audio packages, with full scale at ±1.
func (a *Audio) Buffer() (*audio.Float32Buffer, error) {
	frames, err := a.check()
	if err != nil {
		return nil, err
	}
	data := make([]float32, frames*len(a.Channels))
	interleave(data, a.Channels, 0)
	return &audio.Float32Buffer{Format: &audio.Format{NumChannels: len(a.Channels), SampleRate: a.Rate}, Data: data}, nil
}

// FromBuffer copies a buffer of the go-audio packages. Floats are taken as they
// are. An [audio.IntBuffer] is scaled by its SourceBitDepth, and is unsigned if
// that is 8, which is how go-audio/wav fills one. The integers of an
// [audio.PCMBuffer] are scaled by their type's width, or by a narrower
// SourceBitDepth, which may be in bytes, as that type documents it, or in bits.
func FromBuffer(b audio.Buffer) (*Audio, error) {
	if b == nil || reflect.ValueOf(b).Kind() == reflect.Pointer && reflect.ValueOf(b).IsNil() || b.PCMFormat() == nil {
		return nil, errors.New("wavio: the buffer or its format is nil")
	}
	format := b.PCMFormat()
	if err := checkShape(format.SampleRate, format.NumChannels); err != nil {
		return nil, fmt.Errorf("wavio: the buffer has %w", err)
	}
	data, err := bufferSamples(b)
	if err != nil {
		return nil, err
	}
	if len(data)%format.NumChannels != 0 {
		return nil, fmt.Errorf("wavio: the buffer's %d samples are not whole frames of %d channels", len(data), format.NumChannels)
	}
	a := &Audio{Rate: format.SampleRate, Channels: pcm.Make[float32](format.NumChannels, len(data)/format.NumChannels)}
	pcm.Deinterleave(a.Channels, data)
	return a, nil
}

func bufferSamples(b audio.Buffer) ([]float32, error) {
	switch b := b.(type) {
	case *audio.IntBuffer:
		if b.SourceBitDepth < 1 || b.SourceBitDepth > 32 {
			return nil, fmt.Errorf("wavio: the buffer's SourceBitDepth is %d; want 1 to 32", b.SourceBitDepth)
		}
		if b.SourceBitDepth == 8 {
			return scaled(b.Data, 128, 8), nil
		}
		return scaled(b.Data, 0, b.SourceBitDepth), nil
	case *audio.PCMBuffer:
		bits := func(width int) int {
			depth := int(b.SourceBitDepth)
			if depth <= 4 {
				depth *= 8
			}
			return min(cmp.Or(depth, width), width)
		}
		switch b.DataType {
		case audio.DataTypeI8:
			return scaled(b.I8, 0, bits(8)), nil
		case audio.DataTypeI16:
			return scaled(b.I16, 0, bits(16)), nil
		case audio.DataTypeI32:
			return scaled(b.I32, 0, bits(32)), nil
		case audio.DataTypeF32:
			return b.F32, nil
		case audio.DataTypeF64:
			return scaled(b.F64, 0, 1), nil
		}
		return nil, fmt.Errorf("wavio: the buffer's DataType is %d; want one of integers or floats", b.DataType)
	}
	return b.AsFloat32Buffer().Data, nil
}

func scaled[T int | int8 | int16 | int32 | float64](src []T, zero T, bits int) []float32 {
	dst := make([]float32, len(src))
	for i, v := range src {
		dst[i] = float32(v-zero) / float32(int64(1)<<(bits-1))
	}
	return dst
}
