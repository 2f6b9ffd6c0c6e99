package main

import "fmt"

// A set is an instruction set. Its name is that of a constant of package vec.
type set struct {
	name, arch string
	bytes      int // in a vector
	registers  int
}

var (
	plain  = &set{name: "Plain"}
	neon   = &set{"NEON", "arm64", 16, 32}
	avx2   = &set{"AVX2", "amd64", 32, 16}
	avx512 = &set{"AVX512", "amd64", 64, 32}

	vectorSets = []*set{neon, avx2, avx512}
)

// The bytes in a float.
const single, double = 4, 8

// quadBytes is the size of a quad: the part of a vector within which shuffles are cheap.
const quadBytes = 16

// A shape is what a body is printed for: an instruction set and a precision.
type shape struct {
	*set
	size int
}

func (s shape) lanes() int { return max(1, s.bytes/s.size) }

// quad returns the lanes in a quad, and quads the quads in a vector.
func (s shape) quad() int  { return quadBytes / s.size }
func (s shape) quads() int { return s.bytes / quadBytes }

// block returns the floats of one point in cpufft's scratch: a vector of reals, then one of imaginaries.
func (s shape) block() int { return 2 * s.lanes() }

func (s shape) float() string { return fmt.Sprint("float", 8*s.size) }

// either returns the spelling for the precision.
func (s shape) either(ifSingle, ifDouble string) string {
	if s.size == single {
		return ifSingle
	}
	return ifDouble
}
