package gpu

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
)

const nvidia = 0x10de

// Allotted reports for each adapter whether this process is meant to use it.
// Schedulers give a job its NVIDIA cards through CUDA_VISIBLE_DEVICES, which
// only CUDA itself obeys.
func Allotted(adapters []Adapter) []bool {
	list, set := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	if !set {
		return slices.Repeat([]bool{true}, len(adapters))
	}
	return allotted(adapters, list, os.DirFS("/proc/driver/nvidia/gpus"))
}

// allotted numbers the cards as each API lists them. driver is the folder in which NVIDIA's describes them.
func allotted(adapters []Adapter, list string, driver fs.FS) []bool {
	allowed := make([]bool, len(adapters))
	cards := make(map[string][]int)
	for i, a := range adapters {
		if allowed[i] = a.Vendor != nvidia; !allowed[i] {
			cards[a.API] = append(cards[a.API], i)
		}
	}
	for _, indices := range cards {
		for entry := range strings.SplitSeq(list, ",") {
			card := cardNumber(strings.TrimSpace(entry), len(indices), driver)
			if card < 0 || card >= len(indices) {
				break // as in CUDA, an entry that names no card ends the list
			}
			allowed[indices[card]] = true
		}
	}
	return allowed
}

// cardNumber returns which of count cards an index or the start of a UUID names, or -1.
func cardNumber(entry string, count int, driver fs.FS) int {
	if n, err := strconv.Atoi(entry); err == nil {
		return n
	}
	if !strings.HasPrefix(entry, "GPU-") {
		return -1
	}
	if count == 1 { // the job's other cards are fenced off, or there are none
		return 0
	}
	files, _ := fs.Glob(driver, "*/information") // in the order of the bus
	if len(files) != count {
		return -1
	}
	return slices.IndexFunc(files, func(name string) bool {
		text, _ := fs.ReadFile(driver, name) // one that cannot be read matches nothing
		return strings.Contains(string(text), entry)
	})
}
