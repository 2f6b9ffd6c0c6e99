// Package formula compiles the expressions of kernels.Map.
//
// A formula is parsed as Go, checked, and lowered to a list of steps on real
// float32s. Complex arithmetic and functions such as sin are spelt out in those
// steps, so the two back ends run one algorithm and agree on its special cases:
// [Program.WGSL] prints the steps, and [Program.Eval] runs each over a block.
// No text of the formula reaches either.
package formula

import (
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// The limits of a formula.
const (
	MaxLen   = 2048 // bytes
	MaxDepth = 64   // brackets, calls and signs inside one another
	MaxSteps = 4096 // after lowering, which bounds the time that a driver compiles for
)

// A Kind is the shape of an argument.
type Kind uint8

// The kinds of argument.
const (
	Real    Kind = iota // a real for each point
	Complex             // a complex number for each point, in split rows
	PerRow              // a real for each row
	Scalar              // one real
)

// Parts returns the float32s in one value.
func (k Kind) Parts() int {
	if k == Complex {
		return 2
	}
	return 1
}

// An Arg is a name that a formula may use.
type Arg struct {
	Name string
	Kind Kind
}

// A Program is a checked formula. It is immutable.
type Program struct {
	text    string
	args    []Arg
	firstAt []int // by argument: the offset of its first mention, or -1

	steps   []step // each after its operands, and all needed for the results
	results []ref  // the real part, and the imaginary part of a complex result
	slots   int    // the blocks of scratch that Eval needs
}

// Kind returns Real or Complex, the kind of the result.
func (p *Program) Kind() Kind {
	if len(p.results) == 2 {
		return Complex
	}
	return Real
}

// Reads reports whether the result depends on an argument.
func (p *Program) Reads(arg int) bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.op == opArg && s.arg == arg })
}

// Positional reports whether the result depends on row or col.
func (p *Program) Positional() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.op == opRow || s.op == opCol })
}

// Blame returns an error that points at the first mention of an argument, if there is one.
func (p *Program) Blame(arg int, message string) error {
	if p.firstAt[arg] < 0 {
		return errors.New(message)
	}
	return errorAt(p.text, p.firstAt[arg], message)
}

// errorAt gives the place in words, and below them the text round it with a caret.
func errorAt(text string, offset int, message string) error {
	const reach = 36 // characters shown on each side
	offset = min(offset, len(text))
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	rest, _, _ := strings.Cut(text[offset:], "\n")
	place := fmt.Sprintf("column %d", utf8.RuneCountInString(text[start:offset])+1)
	if strings.Contains(text, "\n") {
		place = fmt.Sprintf("line %d, %s", strings.Count(text[:offset], "\n")+1, place)
	}
	before, after := []rune(strings.Map(printable, text[start:offset])), []rune(strings.Map(printable, rest))
	if len(before) > reach {
		before = append([]rune("…"), before[len(before)-reach:]...)
	}
	if len(after) > reach {
		after = append(after[:reach], '…')
	}
	return fmt.Errorf("%s: %s\n\t%s%s\n\t%s^", place, message, string(before), string(after), strings.Repeat(" ", len(before)))
}

func printable(r rune) rune {
	if r < ' ' {
		return ' '
	}
	return r
}

// programs holds what was compiled lately, by text. An op is checked in every
// run, and must then neither parse nor allocate.
var programs struct {
	sync.RWMutex
	byText map[string][]*Program
	count  int
}

const maxPrograms = 512

// Compile checks a formula and lowers it. It does not keep args.
func Compile(text string, args []Arg) (*Program, error) {
	programs.RLock()
	known := programs.byText[text]
	programs.RUnlock()
	for _, p := range known {
		if slices.Equal(p.args, args) {
			return p, nil
		}
	}
	p, err := compile(text, slices.Clone(args))
	if err != nil {
		return nil, err
	}
	programs.Lock()
	defer programs.Unlock()
	if programs.count%maxPrograms == 0 {
		programs.byText = map[string][]*Program{}
	}
	programs.count++
	programs.byText[text] = append(programs.byText[text], p)
	return p, nil
}

func checkNames(args []Arg) error {
	for i, a := range args {
		switch {
		case !token.IsIdentifier(a.Name) || a.Name == "_":
			return fmt.Errorf("argument %d is named %q; want a Go identifier, such as x", i+1, a.Name)
		case a.Name == "row" || a.Name == "col":
			return fmt.Errorf("an argument is named %s, which is a point's position; choose another name", a.Name)
		case slices.ContainsFunc(args[:i], func(b Arg) bool { return b.Name == a.Name }):
			return fmt.Errorf("two arguments are named %s", a.Name)
		}
	}
	return nil
}
