package gpu

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// checkSource refuses WGSL that would abort the binding, or that declares more
// workgroup memory than the limit, which the binding does not check.
func checkSource(source string, workgroupLimit int) error {
	if source == "" || !utf8.ValidString(source) || strings.ContainsRune(source, 0) {
		return errors.New("the WGSL is empty or is not UTF-8 text")
	}
	if n := workgroupBytes(source); n > workgroupLimit {
		return fmt.Errorf("it declares %d bytes of workgroup memory; the limit is %d", n, workgroupLimit)
	}
	return nil
}

var (
	constPattern     = regexp.MustCompile(`(?m)^const (\w+)[^=]*=([^;]*);`)
	workgroupPattern = regexp.MustCompile(`(?m)^var<workgroup>[^:]*:([^;]*);`)
	tokenPattern     = regexp.MustCompile(`\w+|\S`)
)

// workgroupBytes adds up a kernel's workgroup variables. It understands
// scalars, vectors and arrays whose lengths are arithmetic on constants, and
// counts anything else as nothing.
func workgroupBytes(source string) int {
	constants := make(map[string]int)
	parse := func(text string) *sizeParser {
		return &sizeParser{tokens: tokenPattern.FindAllString(text, -1), constants: constants}
	}
	for _, m := range constPattern.FindAllStringSubmatch(source, -1) {
		p := parse(m[2])
		if v := p.sum(); !p.unknown && len(p.tokens) == 0 {
			constants[m[1]] = v
		}
	}
	total := 0
	for _, m := range workgroupPattern.FindAllStringSubmatch(source, -1) {
		p := parse(m[1])
		if n := p.typeBytes(); !p.unknown {
			total += (n + 15) &^ 15 // as WebGPU counts them
		}
	}
	return total
}

// A sizeParser evaluates a WGSL type's size, or an integer expression.
type sizeParser struct {
	tokens    []string
	constants map[string]int
	unknown   bool // it met something that it does not understand
}

func (p *sizeParser) next() string {
	if len(p.tokens) == 0 {
		return ""
	}
	token := p.tokens[0]
	p.tokens = p.tokens[1:]
	return token
}

func (p *sizeParser) accept(token string) bool {
	ok := len(p.tokens) > 0 && p.tokens[0] == token
	if ok {
		p.next()
	}
	return ok
}

func (p *sizeParser) expect(token string) {
	if !p.accept(token) {
		p.unknown = true
	}
}

func (p *sizeParser) typeBytes() int {
	switch name := p.next(); {
	case name == "array":
		p.expect("<")
		element := p.typeBytes()
		p.expect(",")
		n := p.sum()
		p.expect(">")
		return element * n
	case name == "f32" || name == "u32" || name == "i32":
		return 4
	case name == "atomic" || strings.HasPrefix(name, "vec"):
		if p.accept("<") {
			p.next()
			p.expect(">")
		}
		switch {
		case name == "atomic":
			return 4
		case strings.HasPrefix(name, "vec2"):
			return 8
		}
		return 16
	}
	p.unknown = true
	return 0
}

func (p *sizeParser) sum() int {
	for v := p.product(); ; {
		switch {
		case p.accept("+"):
			v += p.product()
		case p.accept("-"):
			v -= p.product()
		default:
			return v
		}
	}
}

func (p *sizeParser) product() int {
	for v := p.operand(); ; {
		switch {
		case p.accept("*"):
			v *= p.operand()
		case p.accept("/"):
			v /= max(1, p.operand())
		default:
			return v
		}
	}
}

func (p *sizeParser) operand() int {
	token := p.next()
	if token == "(" {
		defer p.expect(")")
		return p.sum()
	}
	if v, ok := p.constants[token]; ok {
		return v
	}
	v, err := strconv.Atoi(strings.TrimRight(token, "ui"))
	p.unknown = p.unknown || err != nil
	return v
}
