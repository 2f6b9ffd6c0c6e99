package gpu

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestAllottedFollowsCUDAsList(t *testing.T) {
	card := Adapter{Vendor: nvidia, API: "Vulkan"}
	adapters := []Adapter{card, card, {Vendor: 0x1002, API: "Vulkan"}, card, {Vendor: nvidia, API: "D3D12"}}
	driver := fstest.MapFS{
		"0000:19:00.0/information": {Data: []byte("GPU UUID: \t GPU-aaaa-1\n")},
		"0000:3b:00.0/information": {Data: []byte("GPU UUID: \t GPU-bbbb-2\n")},
		"0000:4c:00.0/information": {Data: []byte("GPU UUID: \t GPU-cccc-3\n")},
	}
	for list, want := range map[string][]int{
		"": {2}, "-1": {2}, "NoDevFiles": {2}, "7": {2}, "MIG-aaaa": {2},
		"0": {0, 2, 4}, "2": {2, 3}, "2, 1": {1, 2, 3}, "1,-1,0": {1, 2}, "GPU-cccc": {2, 3, 4}, "GPU-dddd": {2, 4},
	} {
		var got []int
		for i, ok := range allotted(adapters, list, driver) {
			if ok {
				got = append(got, i)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q allows %v; want %v", list, got, want)
		}
	}
}
