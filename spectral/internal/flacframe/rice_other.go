//go:build !amd64 || purego

package flacframe

func hasRiceAssembly() bool { return false }

func riceAssembly(_ []int64, _ []byte, pos, _, _ uint) (done int, end uint) { return 0, pos }
