//go:build !amd64 || purego

package vec

// AVX2 says whether the AVX2+FMA assembly runs. This build has none.
var AVX2 = false
