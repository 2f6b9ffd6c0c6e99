package vec

// A Set is an instruction set, for the loops here and for the CPU's FFT.
type Set uint8

// The instruction sets, and their number.
const (
	Plain Set = iota
	NEON
	AVX2
	AVX512
	Sets
)

// Supported lists the sets that this build can run on this processor, the widest first.
var Supported = append(vectorSets(), Plain)

// Active is the set that runs. Only tests and benchmarks may change it.
var Active = Supported[0]

func (s Set) String() string { return [...]string{"plain", "neon", "avx2", "avx512"}[s] }

// lanes returns the float32s in a vector.
func (s Set) lanes() int { return [...]int{1, 4, 8, 16}[s] }

// narrowLanes is lanes for the loops that AVX-512 leaves to AVX2.
func (s Set) narrowLanes() int { return min(s, AVX2).lanes() }
