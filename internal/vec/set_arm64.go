//go:build !purego

package vec

// Go requires NEON of every arm64 processor.
func vectorSets() []Set { return []Set{NEON} }
