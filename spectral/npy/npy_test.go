package npy_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/spectro/spectro/spectral/npy"
)

func Example() {
	dir, err := os.MkdirTemp("", "npy")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	name := filepath.Join(dir, "features.npy")

	err = npy.WriteFile(name, &npy.Array{Shape: []int{2, 3}, Data: []float32{1, 2, 3, 4, 5, 6}})
	if err != nil {
		fmt.Println(err)
	}
	if a, err := npy.ReadFile(name); err == nil {
		fmt.Println(a.Shape, a.Data)
	}
	// Output: [2 3] [1 2 3 4 5 6]
}

func file(dictionary, values string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte("\x93NUMPY\x01\x00"), uint16(len(dictionary))), dictionary+values...)
}

func array(t, fortran, shape, values string) []byte {
	return file(fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", t, fortran, shape), values)
}

func TestWriterGivesNumPysBytes(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "a.npy"))
	if err != nil {
		t.Fatal(err)
	}
	w, err := npy.NewWriter(f, npy.Complex64, 1)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(w.Write([]float32{1}, []float32{2}), w.Write([]float32{0}), w.Write([]float32{-2}), w.Close(), f.Close()); err != nil {
		t.Fatal(err)
	}
	want := file(fmt.Sprintf("%-117s\n", "{'descr': '<c8', 'fortran_order': False, 'shape': (2, 1), }"),
		"\x00\x00\x80\x3f\x00\x00\x00\x40\x00\x00\x00\x00\x00\x00\x00\xc0")
	if got, _ := os.ReadFile(f.Name()); !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRoundTripPastTheBuffer(t *testing.T) {
	a := &npy.Array{Shape: []int{7001, 3, 5}}
	for i := range 7001 * 15 {
		a.Data, a.Imag = append(a.Data, float32(i)), append(a.Imag, -float32(i))
	}
	name := filepath.Join(t.TempDir(), "a.npy")
	if err := npy.WriteFile(name, a); err != nil {
		t.Fatal(err)
	}
	if got, err := npy.ReadFile(name); err != nil || !reflect.DeepEqual(got, a) {
		t.Errorf("the array came back changed, with error %v", err)
	}
}

var readable = []struct {
	file []byte
	want npy.Array
}{
	{array("|u1", "True", "2, 3", "\x01\x04\x02\x05\x03\xff"), npy.Array{Shape: []int{2, 3}, Data: []float32{1, 2, 3, 4, 5, 255}}},
	{array(">i2", "False", "2L,", "\xff\xfe\x01\x00"), npy.Array{Shape: []int{2}, Data: []float32{-2, 256}}},
	{array("<i8", "False", "", "\xfd\xff\xff\xff\xff\xff\xff\xff"), npy.Array{Data: []float32{-3}}},
	{array("<f2", "False", "3,", "\x00\x3c\x00\xc1\x01\x00"), npy.Array{Shape: []int{3}, Data: []float32{1, -2.5, 0x1p-24}}},
	{array(">c16", "False", "1,", "\x3f\xf0\x00\x00\x00\x00\x00\x00\x40\x00\x00\x00\x00\x00\x00\x00"),
		npy.Array{Shape: []int{1}, Data: []float32{1}, Imag: []float32{2}}},
}

func TestTypesAndOrders(t *testing.T) {
	for _, c := range readable {
		if got, err := npy.Read(bytes.NewReader(c.file)); err != nil || !reflect.DeepEqual(*got, c.want) {
			t.Errorf("%q: got %v and error %v, want %v", c.file, got, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	read := func(b []byte) error {
		_, err := npy.Read(bytes.NewReader(b))
		return err
	}
	name := filepath.Join(t.TempDir(), "a.npy")
	for phrase, err := range map[string]error{
		"not a .npy":    read([]byte("PK\x03\x04 and more")),
		"cut short":     read(array("<f4", "False", "1000000000000,", "abcd")),
		"too large":     read(array("<f4", "False", "4294967296, 4294967296", "")),
		`"|O"`:          read(array("|O", "False", "1,", "")),
		"named fields":  read(file("{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (1,), }", "")),
		"does not fit":  npy.WriteFile(name, &npy.Array{Shape: []int{2}, Data: []float32{1}}),
		"equal lengths": npy.WriteFile(name, &npy.Array{Shape: []int{1}, Data: []float32{1}, Imag: []float32{}}),
		"NewWriter":     new(npy.Writer).Write([]float32{1}),
		"is closed":     new(npy.Writer).Close(),
	} {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error with %q", err, phrase)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range readable {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		if a, err := npy.Read(bytes.NewReader(b)); err == nil && len(a.Data) != (npy.Header{Shape: a.Shape}).Len() {
			t.Errorf("%d values for the shape %v", len(a.Data), a.Shape)
		}
	})
}
