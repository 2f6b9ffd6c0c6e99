package npy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unsafe"
)

// A Writer writes an array whose first axis grows with the data. It is not safe for concurrent use.
type Writer struct {
	file   io.WriteSeeker
	out    *bufio.Writer // nil once closed
	start  int64         // of the header in file
	kind   Type
	inner  []int
	rowLen int64 // words of 4 bytes in one step of the first axis
	words  int64
	marked bool
}

var errClosed = errors.New("npy: the writer is closed, or did not come from NewWriter")

// NewWriter starts an array of shape (n, inner...) in w, where n follows from how
// much is written. The type is Float32, Float64 or Complex64. w needs no buffering, must
// not be in append mode, and its closing is left to the caller.
func NewWriter(w io.WriteSeeker, t Type, inner ...int) (*Writer, error) {
	if w == nil {
		return nil, errors.New("npy: nil writer")
	}
	if t != Float32 && t != Float64 && t != Complex64 {
		return nil, fmt.Errorf("npy: cannot write the type %q; want Float32, Float64 or Complex64", t)
	}
	rowLen := int64(t.Size() / 4)
	for _, n := range inner {
		if n < 1 || int64(n) > 1<<60/rowLen {
			return nil, fmt.Errorf("npy: cannot write rows of shape %v; want sizes of at least 1, and under 2^60 values", inner)
		}
		rowLen *= int64(n)
	}
	start, err := w.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, fmt.Errorf("npy: the header is completed last, so the output must seek: %w", err)
	}
	wr := &Writer{file: w, out: bufio.NewWriterSize(w, 32<<10), start: start, kind: t, inner: append([]int(nil), inner...), rowLen: rowLen}
	_, _ = wr.out.Write(wr.header()) // a failure stays in out
	return wr, nil
}

// mark ends the dictionary of a marked file. NumPy writes one space, and takes any number.
const mark = ",   }"

// Mark makes the file one that [Header.Marked] tells from those of other programs. Call it before Close.
func (w *Writer) Mark() { w.marked = true }

func (w *Writer) header() []byte {
	return Header{Type: w.kind, Shape: append([]int{int(w.words / w.rowLen)}, w.inner...), Marked: w.marked}.Bytes()
}

// Bytes returns the header in version 1.0, for a caller who writes the values. Its
// size depends on neither the first axis nor the mark, so that it can be written over.
func (h Header) Bytes() []byte {
	shape, end, order := strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Shape), "[]"), " ", ", "), ", }", "False"
	if len(h.Shape) == 1 {
		shape += ","
	}
	if h.Marked {
		end = mark
	}
	if h.Fortran {
		order = "True"
	}
	dictionary := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)", h.Type, order, shape)
	rows, _, _ := strings.Cut(shape, ",")
	const before, align, longestRows = len(magic) + 4, 64, 19
	size := (before+len(dictionary)-len(rows)+longestRows+len(mark)+align)/align*align - before
	b := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(size))
	return fmt.Appendf(b, "%-*s\n", size-1, dictionary+end)
}

// Write appends the first value of each column, then the second of each, and so
// on. So Write(x) appends values in C order, in pieces of any size; Write(re, im)
// appends complex numbers; and Write(channels...) appends frames of audio.
func (w *Writer) Write(columns ...[]float32) error {
	if w.out == nil {
		return errClosed
	}
	if w.kind == Float64 {
		return errors.New("npy: an array of Float64 is written with WriteFloat64")
	}
	if len(columns) == 0 {
		return nil
	}
	total, stride := len(columns[0]), 4*len(columns)
	for c, column := range columns {
		if len(column) != total {
			return fmt.Errorf("npy: column %d has %d values and column 0 has %d; want equal lengths", c, len(column), total)
		}
	}
	at := 0
	if littleEndian := binary.NativeEndian.Uint16([]byte{1, 0}) == 1; littleEndian && len(columns) == 1 {
		if _, err := w.out.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(columns[0]))), 4*total)); err != nil {
			return fmt.Errorf("npy: %w", err)
		}
		at = total
	}
	for at < total {
		if w.out.Available() < stride {
			if err := w.out.Flush(); err != nil {
				return fmt.Errorf("npy: %w", err)
			}
		}
		n := min(total-at, max(1, w.out.Available()/stride))
		b := w.out.AvailableBuffer()
		if cap(b) < stride {
			b = make([]byte, stride)
		}
		b = b[:n*stride]
		for c, column := range columns {
			for i, x := range column[at : at+n] {
				binary.LittleEndian.PutUint32(b[i*stride+4*c:], math.Float32bits(x))
			}
		}
		if _, err := w.out.Write(b); err != nil {
			return fmt.Errorf("npy: %w", err)
		}
		at += n
	}
	w.words += int64(len(columns) * total)
	return nil
}

// WriteFloat64 appends values in C order to an array of Float64.
func (w *Writer) WriteFloat64(values []float64) error {
	if w.out == nil {
		return errClosed
	}
	if w.kind != Float64 {
		return fmt.Errorf("npy: an array of %q is written with Write", w.kind)
	}
	if err := binary.Write(w.out, binary.LittleEndian, values); err != nil {
		return fmt.Errorf("npy: %w", err)
	}
	w.words += 2 * int64(len(values))
	return nil
}

// Close puts the number of rows in the header. It does not close the underlying
// writer, which it leaves at the array's end.
func (w *Writer) Close() error {
	out := w.out
	if w.out = nil; out == nil {
		return errClosed
	}
	if w.words%w.rowLen != 0 {
		return fmt.Errorf("npy: %d bytes of values do not make whole rows of shape %v", 4*w.words, w.inner)
	}
	header := w.header()
	err := out.Flush()
	if err == nil {
		_, err = w.file.Seek(w.start, io.SeekStart)
	}
	if err == nil {
		_, err = w.file.Write(header)
	}
	if err == nil {
		_, err = w.file.Seek(w.start+int64(len(header))+4*w.words, io.SeekStart)
	}
	if err != nil {
		return fmt.Errorf("npy: %w", err)
	}
	return nil
}
