// Package npy reads and writes NumPy's .npy files.
//
// A [Writer] streams an array whose first axis grows with the data. [ReadFile]
// and [Read] load an array of any number type as float32, and [ReadHeader]
// leaves the values to a caller who streams them.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const magic = "\x93NUMPY"

// A Type is an element type as NumPy spells it: the byte order, a letter for the
// kind, and the size in bytes.
type Type string

// The types that are written.
const (
	Float32   Type = "<f4"
	Float64   Type = "<f8"
	Complex64 Type = "<c8"
)

var numberTypes = []string{"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"}

// Kind returns 'b' for booleans, 'i' and 'u' for integers, 'f' for floats and 'c'
// for complex numbers, or 0 for a type that is not read.
func (t Type) Kind() byte {
	if len(t) < 3 || strings.IndexByte("<>|=", t[0]) < 0 || !slices.Contains(numberTypes, string(t[1:])) {
		return 0
	}
	return t[1]
}

// Size returns the bytes in an element, or 0 for a type that is not read.
func (t Type) Size() int {
	if t.Kind() == 0 {
		return 0
	}
	size, _ := strconv.Atoi(string(t[2:]))
	return size
}

// BigEndian reports whether the most significant byte comes first.
func (t Type) BigEndian() bool { return strings.HasPrefix(string(t), ">") }

// A Header describes the values that follow it.
type Header struct {
	Type    Type
	Shape   []int
	Fortran bool // the first axis varies fastest, not the last
	Marked  bool // see [Writer.Mark]
}

// Len returns the number of elements.
func (h Header) Len() int {
	n := 1
	for _, size := range h.Shape {
		n *= size
	}
	return n
}

// The header is a Python dictionary with three keys.
var (
	typeField  = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([^'"]*)['"]`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([0-9L,\s]*)\)`)
	digits     = regexp.MustCompile(`[0-9]+`)
)

// ReadHeader reads the header at the start of r, and nothing after it.
func ReadHeader(r io.Reader) (Header, error) {
	text, err := readDictionary(r)
	if err != nil {
		return Header{}, err
	}
	t, order, shape := typeField.FindStringSubmatch(text), orderField.FindStringSubmatch(text), shapeField.FindStringSubmatch(text)
	switch {
	case order == nil || shape == nil:
		return Header{}, fmt.Errorf("npy: the header is damaged: %.60q", text)
	case t == nil:
		return Header{}, errors.New("npy: the array has named fields; want plain numbers")
	case Type(t[1]).Kind() == 0:
		return Header{}, fmt.Errorf("npy: the array's type is %.20q; want integers, floats or complex numbers of up to 64 bits", t[1])
	}
	h := Header{Type: Type(t[1]), Fortran: order[1] == "True", Marked: strings.HasSuffix(strings.TrimSpace(text), mark)}
	room := math.MaxInt / 32
	for _, field := range digits.FindAllString(shape[1], -1) {
		n, err := strconv.Atoi(field)
		if err != nil || n > room {
			return Header{}, fmt.Errorf("npy: the shape (%.60s) is too large", shape[1])
		}
		h.Shape, room = append(h.Shape, n), room/max(n, 1)
	}
	return h, nil
}

func readDictionary(r io.Reader) (string, error) {
	const longest = 1 << 16
	if r == nil {
		return "", errors.New("npy: nil reader")
	}
	var start [len(magic) + 2]byte
	var size [4]byte
	if _, err := io.ReadFull(r, start[:]); err != nil {
		return "", cutShort(err)
	}
	version := start[len(magic)]
	if string(start[:len(magic)]) != magic || version < 1 || version > 3 {
		return "", fmt.Errorf("npy: not a .npy file of version 1 to 3: it starts with %q", start[:])
	}
	if _, err := io.ReadFull(r, size[:min(2*version, 4)]); err != nil {
		return "", cutShort(err)
	}
	n := binary.LittleEndian.Uint32(size[:])
	if n > longest {
		return "", fmt.Errorf("npy: the header has %d bytes; want at most %d", n, longest)
	}
	text := make([]byte, n)
	if _, err := io.ReadFull(r, text); err != nil {
		return "", cutShort(err)
	}
	return string(text), nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("npy: the file is cut short: %w", io.ErrUnexpectedEOF)
	}
	return fmt.Errorf("npy: %w", err)
}
