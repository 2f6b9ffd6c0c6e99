// Asmgen prints the CPU back end's inner loops, as AVX2+FMA assembly and as
// plain Go for every other processor. From the repository's root:
//
//	go -C tools run ./asmgen
//
// A loop's body is described once as a program (program.go), which avx2.go and
// plain.go print. The FFT's bodies are in fft.go and the loops round them in
// walk.go and walk_avx2.go. To add an elementwise loop to package vec, add an entry to vec.go.
// A loop of another shape is written in avo directly, as in reduce.go, with its
// twin by hand in package vec, and is listed in main.
package main

import "log"

func main() {
	fft := newTarget("../internal/cpufft", "kernels")
	fftKernels(fft)

	vec := newTarget("../internal/vec", "loops")
	for _, write := range []func(*target){
		elementwiseLoops,
		reductions,
		runsLoop,
		pcmLoops,
		stereoLoops,
		firLoops,
		tensorLoops,
	} {
		write(vec)
	}

	for _, t := range []*target{fft, vec} {
		if err := t.save(); err != nil {
			log.Fatal(err)
		}
	}
}
