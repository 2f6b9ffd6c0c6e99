package shaders_test

import (
	"fmt"
	"strings"

	"github.com/spectro/spectro/shaders"
)

func ExampleFFT() {
	for _, kernel := range shaders.PlanFFT(1024) {
		source, buffers := shaders.FFT(kernel)
		fmt.Println(strings.Count(source, "@compute"), "entry point, which binds", buffers)
	}
	// Output: 1 entry point, which binds [src src_im dst dst_im twiddles]
}
