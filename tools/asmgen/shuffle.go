package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
)

// half is the lanes in half a vector. Shuffles within the halves are the cheap ones.
const half = lanes / 2

// lane returns the adjacent floats that begin at one lane of a place.
func (at place) lane(l int) place {
	if at.across {
		return place{array: at.array, point: at.point + l, offset: at.offset, pitch: 1}
	}
	return place{array: at.array, point: at.point, offset: at.offset + l*at.pitch, pitch: 1}
}

func (p *program) loadHalves(low, high place) *node {
	return p.push(node{op: opLoadHalf, at: high, args: []*node{p.push(node{op: opLoadHalf, at: low})}})
}

// loadPairs reads sixteen floats, and parts the even ones from the odd.
func (p *program) loadPairs(at place) (even, odd *node) {
	if !p.vector {
		at.pitch = 2
		return p.load(at), p.load(at.plus(1))
	}
	a, b := p.loadHalves(at, at.plus(lanes)), p.loadHalves(at.plus(half), at.plus(lanes+half))
	return p.doWith(opShuffle, 0x88, b, a), p.doWith(opShuffle, 0xdd, b, a)
}

// transposeHalves transposes the lower halves of four vectors, and the upper.
func (p *program) transposeHalves(v []*node, emit func(k int, x *node)) {
	for pair, selector := range []uint8{0x44, 0xee} {
		a, b := p.doWith(opShuffle, selector, v[1], v[0]), p.doWith(opShuffle, selector, v[3], v[2])
		emit(2*pair, p.doWith(opShuffle, 0x88, b, a))
		emit(2*pair+1, p.doWith(opShuffle, 0xdd, b, a))
	}
}

// loadTransposed returns a function that reads float k of each lane, for lanes
// that lie apart and have count floats each, four or more.
func (p *program) loadTransposed(at place, count int) func(k int) *node {
	v := make([]*node, count)
	return func(k int) *node {
		if !p.vector {
			return p.load(at.plus(k))
		}
		if v[k] == nil {
			first := min(k/half*half, count-half)
			var rows [half]*node
			for l := range rows {
				rows[l] = p.loadHalves(at.lane(l).plus(first), at.lane(l+half).plus(first))
			}
			p.transposeHalves(rows[:], func(j int, x *node) {
				if v[first+j] == nil {
					v[first+j] = x
				}
			})
		}
		return v[k]
	}
}

// storeTransposed writes v[k] as float k of each lane, for lanes that lie apart
// and four or more values. Some floats are written twice.
func (p *program) storeTransposed(at place, v []*node) {
	if !p.vector {
		for k, x := range v {
			p.store(at.plus(k), x)
		}
		return
	}
	for done := 0; done < len(v); {
		if len(v) >= lanes && len(v)-done > half {
			first := min(done, len(v)-lanes)
			p.storeEight(at.plus(first), v[first:])
			done = first + lanes
		} else {
			first := min(done, len(v)-half)
			p.storeFour(at.plus(first), v[first:])
			done = first + half
		}
	}
}

func (p *program) storeFour(at place, v []*node) {
	p.transposeHalves(v, func(l int, x *node) {
		p.push(node{op: opStoreHalf, at: at.lane(l), args: []*node{x}})
		p.push(node{op: opStoreHalf, at: at.lane(l + half), args: []*node{x}, imm: operand.U8(1)})
	})
}

func (p *program) storeEight(at place, v []*node) {
	var sides [2][half]*node
	for k := range half {
		sides[0][k], sides[1][k] = p.doWith(opHalves, 0x20, v[k+half], v[k]), p.doWith(opHalves, 0x31, v[k+half], v[k])
		p.hoist(2)
	}
	for side := range sides {
		p.transposeHalves(sides[side][:], func(l int, x *node) { p.store(at.lane(half*side+l), x) })
	}
}

// hoist moves the last few nodes, which share their arguments, up to where those
// are ready. Shuffles then run beside arithmetic rather than after it.
func (p *program) hoist(count int) {
	rest, last := p.nodes[:len(p.nodes)-count], slices.Clone(p.nodes[len(p.nodes)-count:])
	ready := max(slices.Index(rest, last[0].args[0]), slices.Index(rest, last[0].args[1]))
	p.nodes = slices.Insert(rest, ready+1, last...)
}
