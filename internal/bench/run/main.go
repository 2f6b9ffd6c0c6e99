// Run prints benchmark results as JSON lines. It takes the arguments of
// spectro bench: run [bench] [--json] [--device cpu|gpu] [pattern].
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"regexp"
	"slices"

	"github.com/spectro/spectro/internal/bench"
	"github.com/spectro/spectro/kernels"
)

func main() {
	device := flag.String("device", "auto", "auto, gpu or cpu")
	flag.Bool("json", true, "print JSON lines")
	_ = flag.CommandLine.Parse(slices.DeleteFunc(os.Args[1:], func(s string) bool { return s == "bench" }))
	dev, err := kernels.Open(kernels.Config{Backend: map[string]kernels.Backend{"gpu": kernels.GPU, "cpu": kernels.CPU}[*device]})
	if err != nil {
		log.Fatal(err)
	}
	out := json.NewEncoder(os.Stdout)
	err = bench.Run(context.Background(), dev, bench.Match(regexp.MustCompile(flag.Arg(0))), func(r bench.Result) error { return out.Encode(r) })
	if err != nil {
		log.Fatal(err)
	}
}
