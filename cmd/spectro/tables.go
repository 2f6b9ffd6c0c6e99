package main

import (
	"encoding/binary"
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An npyType is a NumPy element type.
type npyType string

const (
	npyFloat32   npyType = "<f4"
	npyComplex64 npyType = "<c8"
)

// An npyWriter writes a NumPy array whose first axis grows with the data.
type npyWriter struct {
	out    *output
	floats int64
}

// npy starts an array of shape (n, inner...), where n follows from how much is written.
func (o *output) npy(t npyType, inner ...int) (*npyWriter, error) {
	file, err := o.rewritable()
	if err != nil {
		return nil, err
	}
	w := &npyWriter{out: o}
	rowLen := int64(1)
	if t == npyComplex64 {
		rowLen = 2
	}
	for _, n := range inner {
		rowLen *= int64(n)
	}
	o.finish = func() error {
		if rowLen == 0 || w.floats%rowLen != 0 {
			return fmt.Errorf("%d values do not make whole rows of %d", w.floats, rowLen)
		}
		if err := o.Flush(); err != nil {
			return err
		}
		_, err := file.WriteAt(npyHeader(t, w.floats/rowLen, inner), 0)
		return err
	}
	_, err = o.Write(npyHeader(t, 0, inner))
	return w, err
}

// npyHeader returns a version 1.0 header, whose size does not depend on the number of rows.
func npyHeader(t npyType, rows int64, inner []int) []byte {
	const magic, size = "\x93NUMPY\x01\x00", 128
	shape := fmt.Sprint(rows, ",")
	for _, n := range inner {
		shape += fmt.Sprint(" ", n, ",")
	}
	if len(inner) > 0 {
		shape = strings.TrimSuffix(shape, ",")
	}
	const dictSize = size - len(magic) - 2
	dict := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", t, shape)
	return fmt.Appendf(binary.LittleEndian.AppendUint16([]byte(magic), uint16(dictSize)), "%-*s\n", dictSize-1, dict)
}

// write appends values in C order, in pieces of any size.
func (w *npyWriter) write(x []float32) error { return w.interleave(x) }

// writeComplex appends the values re[i] + im[i]·i.
func (w *npyWriter) writeComplex(re, im []float32) error { return w.interleave(re, im) }

// interleave appends the first value of each column, then the second of each, and so on.
func (w *npyWriter) interleave(columns ...[]float32) error {
	stride := 4 * len(columns)
	for at, total := 0, len(columns[0]); at < total; {
		if w.out.Available() < stride {
			if err := w.out.Flush(); err != nil {
				return err
			}
		}
		n := min(total-at, w.out.Available()/stride)
		b := w.out.AvailableBuffer()[:n*stride]
		for c, column := range columns {
			for i, x := range column[at : at+n] {
				binary.LittleEndian.PutUint32(b[i*stride+4*c:], math.Float32bits(x))
			}
		}
		if _, err := w.out.Write(b); err != nil {
			return err
		}
		at += n
	}
	w.floats += int64(len(columns) * len(columns[0]))
	return nil
}

// A csvWriter writes rows of numbers, each with the fewest digits that read back exactly.
type csvWriter struct{ out *output }

// csv starts a table with a line of column names.
func (o *output) csv(header ...string) (csvWriter, error) {
	w := csv.NewWriter(o.Writer)
	return csvWriter{o}, w.WriteAll([][]string{header})
}

// row appends a line: first the keys, such as a time or a frequency, then the values.
func (w csvWriter) row(keys []float64, values []float32) error {
	b := w.out.AvailableBuffer()
	for _, x := range keys {
		b = append(strconv.AppendFloat(b, x, 'f', -1, 64), ',')
	}
	for _, x := range values {
		b = append(strconv.AppendFloat(b, float64(x), 'g', -1, 32), ',')
	}
	_, err := w.out.Write(append(b[:max(0, len(b)-1)], '\n'))
	return err
}
