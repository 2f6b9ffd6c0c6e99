package program

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spectro/spectro/kernels/internal/memory"
)

// A pass's parameters are a Go struct, from which the shader's Params comes:
//
//	Buffer          u32, where it starts in its binding; the shader calls its accessors
//	int, uint32     u32; a negative int wraps round
//	bool            u32, 0 or 1
//	int32, float32  i32, f32
//	[N][4]int       array<vec4u, N>
//	[]T             a field for each element: args becomes args0, args1 and so on
//
// Names change from headDim to head_dim. Embedded structs give their fields.

// ParamWords is the most words of parameters that a pass can have.
const ParamWords = 64

type fieldKind uint8

const (
	bufferField fieldKind = iota
	intField
	boolField
	wordField // copied as it is
	quadsField
)

// A field is one member of Params.
type field struct {
	name, wgslType string
	kind           fieldKind
	word, words    int     // its place in Params
	offset         uintptr // its place in the Go struct, or that of its slice

	length, index int     // of the slice that it is an element of, if length is not 0
	size          uintptr // of such an element
}

// A layout relates a Go struct to Params.
type layout struct {
	fields []field
	words  int
}

var spanType = reflect.TypeFor[memory.Span]()

// add appends the fields that v, which lies at offset, gives.
func (l *layout) add(name string, v reflect.Value, offset uintptr) error {
	f := field{name: name, wgslType: "u32", kind: wordField, word: l.words, words: 1, offset: offset}
	switch t := v.Type(); {
	case t == spanType || t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Type == spanType:
		f.kind = bufferField
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			if err := l.add(snakeCase(t.Field(i).Name), v.Field(i), offset+t.Field(i).Offset); err != nil {
				return err
			}
		}
		return nil
	case t.Kind() == reflect.Slice:
		return l.addElements(name, v, offset)
	case t.Kind() == reflect.Array && t.Elem() == reflect.TypeFor[[4]int]():
		f.kind, f.wgslType = quadsField, fmt.Sprintf("array<vec4u, %d>", t.Len())
		f.word, f.words = (l.words+3)&^3, 4*t.Len()
	case t.Kind() == reflect.Int:
		f.kind = intField
	case t.Kind() == reflect.Bool:
		f.kind = boolField
	case t.Kind() == reflect.Int32:
		f.wgslType = "i32"
	case t.Kind() == reflect.Float32:
		f.wgslType = "f32"
	case t.Kind() != reflect.Uint32:
		return fmt.Errorf("the parameter %s is a %v, which WGSL has no type for", name, t)
	}
	l.fields, l.words = append(l.fields, f), f.word+f.words
	if l.words > ParamWords {
		return fmt.Errorf("the parameters take more than the limit of %d words", ParamWords)
	}
	return nil
}

func (l *layout) addElements(name string, v reflect.Value, offset uintptr) error {
	for i := range v.Len() {
		at := len(l.fields)
		if err := l.add(name+strconv.Itoa(i), v.Index(i), offset); err != nil {
			return err
		}
		if len(l.fields) != at+1 || l.fields[at].length > 0 {
			return fmt.Errorf("the parameter %s is a slice of more than plain values", name)
		}
		f := &l.fields[at]
		f.length, f.index, f.size = v.Len(), i, v.Type().Elem().Size()
	}
	return nil
}

func snakeCase(name string) string {
	var s strings.Builder
	for i, r := range name {
		if i > 0 && unicode.IsUpper(r) {
			s.WriteByte('_')
		}
		s.WriteRune(unicode.ToLower(r))
	}
	return s.String()
}

func (l *layout) isBuffer(name string) bool {
	return slices.ContainsFunc(l.fields, func(f field) bool { return f.name == name && f.kind == bufferField })
}

var errUndeclared = errors.New("it is a wrapped slice that the op did not declare")

func word(n int) (uint32, error) {
	if n < math.MinInt32 || int64(n) > math.MaxUint32 {
		return 0, fmt.Errorf("%d does not fit in 32 bits", n)
	}
	return uint32(n), nil
}
