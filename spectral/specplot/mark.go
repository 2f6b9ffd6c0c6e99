package specplot

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// Every picture names the program that made it: in a PNG's Software text, a
// comment in an SVG, and a PDF's Creator.
const (
	creator = "spectro"
	pngText = "tEXtSoftware\x00" + creator
	svgMark = "<!-- Creator: " + creator + " -->\n"
	pdfMark = "\n/Creator (" + creator + ")\n"

	pngHeaderLen = 33 // the signature and the IHDR chunk
)

// Marked reports whether a picture in the given format was made by this package,
// and so can be made again.
func Marked(r io.Reader, f Format) bool {
	if r == nil {
		return false
	}
	if f == PDF { // whose information follows its pages
		for lines := bufio.NewReader(r); ; {
			line, err := lines.ReadSlice('\n')
			if string(line) == pdfMark[1:] {
				return true
			} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return false
			}
		}
	}
	head, _ := io.ReadAll(io.LimitReader(r, 128)) // what cannot be read has no mark
	return f == PNG && bytes.Contains(head, pngMark()) || f == SVG && bytes.Contains(head, []byte(svgMark))
}

func pngMark() []byte {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(pngText)-4)), pngText...)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// marking returns a writer that puts the mark into a PNG or an SVG on its way to w.
func marking(w io.Writer, f Format) io.Writer {
	switch f {
	case PNG:
		return &inserter{w, pngHeaderLen, pngMark()}
	case SVG:
		return &inserter{w, len("<?xml version=\"1.0\"?>\n"), []byte(svgMark)}
	}
	return w
}

// An inserter passes bytes on, with some more at an offset.
type inserter struct {
	w     io.Writer
	ahead int // bytes until the offset
	extra []byte
}

func (s *inserter) Write(p []byte) (int, error) {
	if s.extra == nil || len(p) < s.ahead {
		s.ahead -= len(p)
		return s.w.Write(p)
	}
	_, err := s.w.Write(slices.Concat(p[:s.ahead], s.extra))
	if s.extra = nil; err != nil {
		return 0, err
	}
	n, err := s.w.Write(p[s.ahead:])
	return s.ahead + n, err
}
