package kernels

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/spectro/spectro/kernels/internal/memory"
	"github.com/spectro/spectro/kernels/internal/program"
)

// A checker validates ops for one device and collects the buffers they use.
type checker struct {
	dev   *Device
	uses  []program.Use
	steps int // every op and Sequence so far
	depth int

	// The state of the op being checked.
	op      Op
	aliases [][2]string
	first   error
}

// maxOpDepth stops a Sequence that contains itself.
const maxOpDepth = 1000

// reset readies c for dev, keeping its memory but nothing that it referred to.
func (c *checker) reset(dev *Device) {
	for i := range c.uses { // for a few, quicker than clear
		c.uses[i].Span = memory.Span{}
	}
	c.dev, c.uses, c.steps, c.depth, c.op, c.first = dev, c.uses[:0], 0, 0, nil, nil
}

// all checks ops in order.
func (c *checker) all(ops []Op) error {
	if c.depth++; c.depth > maxOpDepth {
		return fmt.Errorf("kernels: sequences are nested more than %d deep", maxOpDepth)
	}
	for i, op := range ops {
		if isNilOp(op) {
			return fmt.Errorf("kernels: op %d of %d is nil", i+1, len(ops))
		}
		c.steps++
		c.op, c.aliases = op, c.aliases[:0]
		step, from := c.steps, len(c.uses)
		if err := op.check(c); err != nil {
			return err
		}
		if c.steps == step { // not a Sequence
			c.checkOverlaps(c.uses[from:])
		}
		if c.first != nil {
			return c.first
		}
	}
	c.depth--
	return nil
}

// reads declares that the op reads b[:n].
func (c *checker) reads(name string, b Buffer, n int) { c.declare(name, b, n, program.Read) }

// writes declares that the op overwrites all of b[:n].
func (c *checker) writes(name string, b Buffer, n int) { c.declare(name, b, n, program.Write) }

func (c *checker) declare(name string, b Buffer, n int, how program.Access) {
	switch s, err := b.span, b.Err(); {
	case err != nil:
		c.failf("%s: %w", name, err)
	case s.Store.Kind == memory.Allocated && !c.dev.owns(s.Store):
		c.failf("%s belongs to another device", name)
	case s.Store.Kind == memory.Constant && how == program.Write:
		c.failf("%s is a Constant, which cannot be written", name)
	case n < 0 || n > s.Len:
		c.failf("%s holds %d float32s; it needs %d", name, s.Len, n)
	default:
		s.Len = n
		c.uses = append(c.uses, program.Use{Name: name, Span: s, Access: how, Step: c.steps})
	}
}

// inPlace allows two declared buffers to be exactly the same span.
func (c *checker) inPlace(dstName, srcName string) {
	c.aliases = append(c.aliases, [2]string{dstName, srcName})
}

func (c *checker) checkOverlaps(uses []program.Use) {
	for i := range uses {
		for j := range i {
			a, b := &uses[i], &uses[j]
			if a.Access == program.Read && b.Access == program.Read || !a.Span.Overlaps(b.Span) {
				continue
			}
			if !c.mayAlias(a.Name, b.Name) {
				c.failf("%s overlaps %s; they must be separate", a.Name, b.Name)
			} else if a.Span != b.Span {
				c.failf("%s partly overlaps %s; they must be the same span or separate", a.Name, b.Name)
			}
		}
	}
}

func (c *checker) mayAlias(a, b string) bool {
	for _, pair := range c.aliases {
		if pair[0] == a && pair[1] == b || pair[0] == b && pair[1] == a {
			return true
		}
	}
	return false
}

// size returns the product of dims. A negative one or an overflow is an error, and gives 0.
func (c *checker) size(dims ...int) int {
	product := 1
	for _, d := range dims {
		if d < 0 {
			c.failf("a size is %d; it cannot be negative", d)
			return 0
		}
		hi, lo := bits.Mul(uint(product), uint(d))
		if hi != 0 || lo > math.MaxInt/8 { // room to count it in bytes, and to add two
			c.failf("a size of %d × %d is too large", product, d)
			return 0
		}
		product = int(lo)
	}
	return product
}

// failf records an error under the op's name unless one came first, and returns the first.
func (c *checker) failf(format string, args ...any) error {
	if c.first == nil {
		c.first = fmt.Errorf("kernels: %s: %w", opName(c.op), fmt.Errorf(format, args...))
	}
	return c.first
}

// err returns the first error recorded.
func (c *checker) err() error { return c.first }
