package wavio

import (
	"io"

	"github.com/spectro/spectro/spectral/internal/pcm"
)

// A pcmDecoder reads the encodings that give every sample its own bytes.
type pcmDecoder struct {
	audio     wavAudio
	samples   *pcm.Decoder
	frameSize int
}

func (d pcmDecoder) Decode(dst pcm.Block) (int, error) {
	b := d.audio.read(min(dst.Len(), pcm.PieceFrames(dst.Channels())) * d.frameSize)
	if len(b) == 0 {
		return 0, io.EOF
	}
	return d.samples.Decode(dst, b), nil
}

func (d pcmDecoder) SeekNear(frame int64) int64 { return d.audio.seek(frame) }
