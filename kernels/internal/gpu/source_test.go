package gpu

import "testing"

func TestWorkgroupBytes(t *testing.T) {
	for source, want := range map[string]int{
		"var<workgroup> a: f32;": 16,
		"var<workgroup> a: array<f32, 100>;\nvar<workgroup> b: array<vec2f, 8u>;":   464,
		"const N = 4u;\nconst M = (N + 1u) * 2u;\nvar<workgroup> a: array<u32, M>;": 48,
		"const N = 64u;\nvar<workgroup> a: array<vec4<f32>, (N / 2u - 1u)>;":        496,
		"var<workgroup> a: array<array<atomic<u32>, 4>, 3>;":                        48,
		"var<workgroup> a: Unknown;":                                                0,
		"var<private> a: array<f32, 100>;":                                          0,
	} {
		if got := workgroupBytes(source); got != want {
			t.Errorf("%q declares %d bytes; want %d", source, got, want)
		}
	}
}
