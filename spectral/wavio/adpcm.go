package wavio

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

// Both kinds of ADPCM store 4-bit corrections to a prediction, in blocks that
// start with each channel's state. Rounding follows the IMA's and Microsoft's
// own descriptions, as SoX and libsndfile do.

var (
	imaSteps = [89]int32{
		7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97,
		107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796,
		876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428,
		4871, 5358, 5894, 6484, 7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350,
		22385, 24623, 27086, 29794, 32767,
	}
	imaStepChange = [8]int{-1, -1, -1, -1, 2, 4, 6, 8}

	msStepScale  = [16]int32{230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230}
	msPredictors = [][2]int32{{256, 0}, {512, -256}, {0, 0}, {192, 64}, {240, 0}, {460, -208}, {392, -232}}
)

// adpcmFrames returns how many frames a block of the given size has room for.
func (f *wavFormat) adpcmFrames(size int) int {
	ch := f.Channels
	switch {
	case f.Encoding == IMAADPCM && size >= 4*ch && ch == 1:
		return 1 + (size-4)*2
	case f.Encoding == IMAADPCM && size >= 4*ch:
		return 1 + (size/(4*ch)-1)*8
	case f.Encoding == MSADPCM && size >= 7*ch:
		return 2 + (size-7*ch)*2/ch
	}
	return 0
}

// checkADPCM completes the format from the fmt chunk's extension.
func (f *wavFormat) checkADPCM(extra []byte, order binary.ByteOrder) error {
	if f.blockFrames = f.adpcmFrames(f.blockSize); f.blockFrames == 0 {
		return invalid("its ADPCM blocks of %d bytes are too small for %d channels", f.blockSize, f.Channels)
	}
	if len(extra) >= 2 {
		if n := int(order.Uint16(extra)); n > f.blockFrames {
			return invalid("its header says %d frames in an ADPCM block that has room for %d", n, f.blockFrames)
		} else if n > 1 {
			f.blockFrames = n
		}
	}
	if f.Encoding == MSADPCM {
		for at := 4; at+4 <= len(extra) && len(f.predictors) < int(order.Uint16(extra[2:])); at += 4 {
			f.predictors = append(f.predictors, [2]int32{int32(int16(order.Uint16(extra[at:]))), int32(int16(order.Uint16(extra[at+2:])))})
		}
		if len(f.predictors) < len(msPredictors) {
			f.predictors = msPredictors
		}
	}
	return nil
}

type adpcmDecoder struct {
	audio  wavAudio
	format *wavFormat
	found  *findings
	queue  pcm.Queue
}

func (d *adpcmDecoder) Decode(dst pcm.Block) (int, error) { return d.queue.Drain(dst, d.refill) }

func (d *adpcmDecoder) SeekNear(frame int64) int64 {
	d.queue.Stop = 0
	return d.audio.seek(frame)
}

func (d *adpcmDecoder) refill() error {
	format := d.format
	raw := d.audio.read(format.blockSize)
	if len(raw) == 0 {
		return io.EOF
	}
	if d.queue.Reset(format.Channels, int(format.frames(int64(len(raw))))); d.queue.Stop == 0 {
		return nil
	}
	for c, dst := range d.queue.Channels {
		var ok bool
		if format.Encoding == IMAADPCM {
			ok = decodeIMA(dst, raw, c, format.Channels)
		} else {
			ok = decodeMS(dst, raw, c, format.Channels, format.predictors)
		}
		if !ok {
			clear(dst)
			d.found.warn(Recovered, "damaged ADPCM blocks were read as silence")
		}
	}
	return nil
}

func int16At(b []byte, at int) int32 { return int32(int16(binary.LittleEndian.Uint16(b[at:]))) }

func clamp16(x int32) int32 { return min(max(x, math.MinInt16), math.MaxInt16) }

// decodeIMA decodes channel c of a block, in which channels take turns in words
// of eight codes, low half of a byte first.
func decodeIMA(dst []float32, raw []byte, c, channels int) bool {
	x, index := int16At(raw, 4*c), int(raw[4*c+2])
	if index >= len(imaSteps) {
		return false
	}
	dst[0] = float32(x) / (1 << 15)
	for i := range dst[1:] {
		code := int32(raw[4*((i/8+1)*channels+c)+i%8/2]>>(i%2*4)) & 15
		step := imaSteps[index]
		change := step>>3 + (code&1)*(step>>2) + (code>>1&1)*(step>>1) + (code>>2&1)*step
		if code&8 != 0 {
			change = -change
		}
		x = clamp16(x + change)
		index = min(max(index+imaStepChange[code&7], 0), len(imaSteps)-1)
		dst[i+1] = float32(x) / (1 << 15)
	}
	return true
}

// decodeMS decodes channel c of a block, in which channels take turns code by
// code, high half of a byte first.
func decodeMS(dst []float32, raw []byte, c, channels int, predictors [][2]int32) bool {
	if int(raw[c]) >= len(predictors) {
		return false
	}
	weight := predictors[raw[c]]
	step, x1, x2 := int16At(raw, channels+2*c), int16At(raw, 3*channels+2*c), int16At(raw, 5*channels+2*c)
	dst[0], dst[1] = float32(x2)/(1<<15), float32(x1)/(1<<15)
	const minStep, maxStep = 16, math.MaxInt32 / 768
	for i := range dst[2:] {
		at := i*channels + c
		code := raw[7*channels+at/2] >> (4 - at%2*4) & 15
		signed := int32(int8(code<<4) >> 4)
		x1, x2 = clamp16((x1*weight[0]+x2*weight[1])>>8+signed*step), x1
		step = min(max(step*msStepScale[code]>>8, minStep), maxStep)
		dst[i+2] = float32(x1) / (1 << 15)
	}
	return true
}
