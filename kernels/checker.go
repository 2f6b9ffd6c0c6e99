package kernels

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// access says what an op does to a buffer.
type access uint8

const (
	readAccess access = 1 << iota
	writeAccess
)

// A bufferUse is one buffer that an op declared, cut to the length it uses.
type bufferUse struct {
	name   string
	buf    Buffer
	access access
	step   int // which op, counting every op and Sequence in the order they start
}

// A checker validates ops for one device and collects the buffers they use.
type checker struct {
	dev   *Device
	uses  []bufferUse
	steps int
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
	clear(c.uses)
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
func (c *checker) reads(name string, b Buffer, n int) { c.declare(name, b, n, readAccess) }

// writes declares that the op overwrites all of b[:n].
func (c *checker) writes(name string, b Buffer, n int) { c.declare(name, b, n, writeAccess) }

func (c *checker) declare(name string, b Buffer, n int, how access) {
	switch err := b.live(); {
	case err != nil:
		c.failf("%s: %w", name, err)
	case b.store.kind == allocatedBuffer && b.store.dev != c.dev:
		c.failf("%s belongs to another device", name)
	case b.store.kind == constantBuffer && how&writeAccess != 0:
		c.failf("%s is a Constant, which cannot be written", name)
	case n < 0 || n > b.n:
		c.failf("%s holds %d float32s; it needs %d", name, b.n, n)
	default:
		b.n = n
		c.uses = append(c.uses, bufferUse{name, b, how, c.steps})
	}
}

// inPlace allows two declared buffers to be exactly the same span.
func (c *checker) inPlace(dstName, srcName string) {
	c.aliases = append(c.aliases, [2]string{dstName, srcName})
}

func (c *checker) checkOverlaps(uses []bufferUse) {
	for i := range uses {
		for j := range i {
			a, b := &uses[i], &uses[j]
			if (a.access|b.access)&writeAccess == 0 || !a.buf.Overlaps(b.buf) {
				continue
			}
			if !c.mayAlias(a.name, b.name) {
				c.failf("%s overlaps %s; they must be separate", a.name, b.name)
			} else if a.buf != b.buf {
				c.failf("%s partly overlaps %s; they must be the same span or separate", a.name, b.name)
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

// checkTemps refuses a run that reads a Temp before anything has written to it.
// Such a run would often find what an earlier one left there, and seem to work.
func checkTemps(uses []bufferUse) error {
	for i := range uses {
		if u := &uses[i]; u.access&readAccess != 0 && u.buf.is(tempBuffer) && u.buf.n > 0 && !usedBefore(u, uses[:i]) {
			return fmt.Errorf("kernels: an op's %s is a Temp that no earlier op of this run writes; to keep data between runs, use Device.Alloc", u.name)
		}
	}
	return nil
}

// usedBefore reports whether an op before that of u used any part of its buffer.
func usedBefore(u *bufferUse, earlier []bufferUse) bool {
	for i := len(earlier) - 1; i >= 0; i-- {
		if e := &earlier[i]; e.buf.store == u.buf.store && e.step < u.step && e.buf.n > 0 {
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

var errUndeclared = errors.New("kernels: an op used a wrapped slice that it did not declare")
