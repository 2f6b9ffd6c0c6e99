//go:build !(amd64 || arm64) || purego

package vec

func vectorSets() []Set { return nil }
