// Asmgen prints the CPU back end's inner loops: as assembly for AVX2, AVX-512
// and NEON, and as plain Go for every other processor. From the repository's root:
//
//	go -C tools run ./asmgen
//
// A loop's body is described once as a program (program.go, shuffle.go), for a
// shape: an instruction set and a precision. allocator.go gives its values their
// registers, and x86.go, arm.go and plain.go print it. The FFT's bodies are in
// fft*.go, and the loops round them in walk.go and walker.go.
//
// To add an elementwise loop to package vec, add an entry to vec.go. A loop of
// another shape is written on a function (function.go), as in reduce.go, with its
// plain twin by hand in package vec, and is listed in main.
package main

import "log"

func main() {
	fft := newTarget("../internal/cpufft", "kernels")
	printKernels(fft, fftKernels)

	vec := newTarget("../internal/vec", "loops")
	for _, write := range []func(*target){
		elementwiseLoops,
		reductions,
		runsLoop,
		pcmLoops,
		stereoLoops,
		firLoops,
		tensorLoops,
		formulaLoops,
	} {
		write(vec)
	}

	for _, t := range []*target{fft, vec} {
		if err := t.save(); err != nil {
			log.Fatal(err)
		}
	}
}
