package output

import (
	"encoding/csv"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spectro/spectro/spectral/npy"
)

// A Column is a named quantity with a value for each row.
type Column struct {
	Name   string
	Values []float32
}

// A RowWriter appends a row: first its keys, such as a time or a frequency, which
// CSV gives in full precision, and then its values.
type RowWriter func(keys []float64, values []float32) error

// Table starts a table of numbers with the named columns, as .csv or as a .npy of rows × columns.
func (o *Output) Table(names ...string) (RowWriter, error) {
	if o.Format == "csv" {
		w, err := o.csv(names...)
		return w.row, err
	}
	w, err := o.npy(npy.Float32, len(names))
	var row []float32
	return func(keys []float64, values []float32) error {
		row = row[:0]
		for _, key := range keys {
			row = append(row, float32(key))
		}
		row = append(row, values...)
		return w.Write(row)
	}, err
}

// wideTable is Table for a .npy of float64.
func (o *Output) wideTable(names ...string) (RowWriter, error) {
	w, err := o.npy(npy.Float64, len(names))
	var row []float64
	return func(keys []float64, values []float32) error {
		row = append(row[:0], keys...)
		for _, x := range values {
			row = append(row, float64(x))
		}
		return w.WriteFloat64(row)
	}, err
}

// Columns writes a whole table, with a row for each of the keys.
func (o *Output) Columns(keyName string, keys []float64, columns []Column) error {
	names := []string{keyName}
	for _, c := range columns {
		names = append(names, c.Name)
	}
	start := o.Table
	if o.Format == "npy" && len(keys) > 1 && math.Abs(keys[0]) > 1<<16*math.Abs(keys[1]-keys[0]) && math.Abs(keys[0]) > 1<<20 {
		start = o.wideTable // float32 would move a radio's bins by a good part of their spacing
	}
	write, err := start(names...)
	row := make([]float32, len(columns))
	for k := 0; k < len(keys) && err == nil; k++ {
		for i, c := range columns {
			if row[i] = c.Values[k]; row[i] > math.MaxFloat32 {
				return errOverflow
			}
		}
		err = write(keys[k:k+1], row)
	}
	return err
}

// npy starts an array of shape (n, inner...), where n follows from how much is written.
func (o *Output) npy(t npy.Type, inner ...int) (*npy.Writer, error) {
	file, err := o.rewritable()
	if err != nil {
		return nil, err
	}
	w, err := npy.NewWriter(file, t, inner...)
	if err != nil {
		return nil, err
	}
	w.Mark()
	o.finish = w.Close
	return w, nil
}

// A csvWriter writes rows of numbers, each with the fewest digits that read back exactly.
type csvWriter struct{ out *Output }

// csv starts a table with a line of column names.
func (o *Output) csv(header ...string) (csvWriter, error) {
	if err := o.Claim(strings.Join(header, ",")); err != nil {
		return csvWriter{}, err
	}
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

var errOverflow = errors.New("the result is too large for float32; the recording has samples far beyond full scale")

// checkFinite refuses the infinities and NaNs that an overflow leaves. Inputs have neither.
func checkFinite(x []float32) error {
	var carries uint32 // an exponent of all ones carries into the sign
	for _, v := range x {
		carries |= math.Float32bits(v)&0x7f800000 + 0x00800000
	}
	if carries>>31 != 0 {
		return errOverflow
	}
	return nil
}
