package recipe

import "math"

// The cost model estimates the milliseconds that a kernel takes for 2^26 points. Four things can
// set its pace: device memory, the issue of instructions, the unit that loads and stores, and
// the waits that too few resident workgroups cannot hide. The cost is a soft maximum of the four.
// What it misses is mostly how the driver's compiler orders a kernel, which it cannot know.

// What one multiprocessor shares among its workgroups. NVIDIA's Vulkan driver
// gives them no more workgroup memory together than it allows one.
const (
	schedulers   = 4
	registerFile = 512 // for each lane of a scheduler
	sharedBytes  = 48 << 10
	sharedUnit   = 128
	maxResident  = 32
)

// A model holds the weights. fit_test.go fits them to sweeps of an H100 and an H200.
type model struct {
	// The registers that the compiler takes.
	Registers, PerPoint, PerClamp, PerPrime, PerSum, ToConvolve float64
	// How many times those it would like, and the resident workgroups that it loses by that.
	Wants, Overshoot float64
	// The instructions for each register that it comes near to lacking.
	Spill float64
	// Instructions, and how their cost grows with a kernel's length and with few warps.
	Issue, Clamp, Wait, Staged, Length, FewWarps float64
	// Cycles of the unit that loads and stores, and those for each run of device memory.
	Move, Run float64
	// The bytes' worth that is lost to each run.
	LoadRun, StoreRun, ShortStore, Skew, RowSkew float64
	// A workgroup's waits, and the shares of its other times that are not overlapped when it is alone.
	Latency, Barrier, LoadWait, LookupWait, LoneIssue, LoneMove, LoneMemory float64
	// The time that a squeezed kernel loses, for each load and lookup of a point.
	SqueezedLoad, SqueezedLookup float64
	// That lost for each point past 16 that a thread holds in pairs.
	PairedPoint float64
}

var fitted = model{
	Registers: 9.98, PerPoint: 2.85, PerClamp: 0.378, PerPrime: 0.206, PerSum: 4.33, ToConvolve: 1.63,
	Wants: 1.34, Overshoot: 0.276,
	Spill: 43.6,
	Issue: 0.00167, Clamp: 3.03, Wait: 1.03, Staged: 10.6, Length: 0.000141, FewWarps: 1.97,
	Move: 0.00899, Run: 0.676,
	LoadRun: 0.535, StoreRun: 1.01, ShortStore: 10.8, Skew: 32.2, RowSkew: 1.97,
	Latency: 938, Barrier: 49.3, LoadWait: 7.25, LookupWait: 7.01, LoneIssue: 0.342, LoneMove: 0.952, LoneMemory: 0.00255,
	SqueezedLoad: 0.032, SqueezedLookup: 0.102,
	PairedPoint: 0.00485,
}

// copyMillis is the time to read and write 2^26 points on the device that plans
// are made for: between an H100's and an H200's.
const copyMillis = 0.32

// untangleCost is that of a kernel that only untangles.
const untangleCost = 1.2 * copyMillis

type estimate struct {
	cost     float64
	bytes    int     // of workgroup memory, without the tile's gaps
	byBytes  int     // the workgroups that it lets be resident
	resident float64 // those that the registers let be, too. It is fractional where that is in doubt
	// squeeze is how far the compiler saves registers to let more be resident. It then keeps fewer loads in flight.
	squeeze float64
	spare   float64 // the registers that a thread may have beyond those that it needs
}

// estimate prices a core, on a device that copies 2^26 points in copying milliseconds.
func (m *model) estimate(c *Core, need *Need, w *work, copying float64) estimate {
	e := estimate{bytes: c.Lines*need.Reserved + 4*c.tileFloats()}
	warps := float64(ceilDiv(c.Threads(), warp))
	m.occupy(&e, need, w, int(warps))

	points := float64(c.Lines * c.N)
	threadsPerPoint, active := warps*warp/points, e.resident*warps
	instructions := w.flops + 4*(w.loads+w.lookups) + 3*w.stores + w.moves + 3*w.barriers +
		m.Clamp*w.clamps + m.Wait*w.waits + m.Staged*w.staged + m.Spill*max(12-e.spare, 0)
	issue := m.Issue * instructions * threadsPerPoint * (1 + m.Length*instructions) * (1 + m.FewWarps/active)

	in, out := &need.Source, &need.Sink
	first, last := &c.Passes[0], &c.Passes[len(c.Passes)-1]
	inRun, outRun := float64(c.run(first))*in.Floats, float64(c.run(last))*out.Floats
	runs := w.loads*float64(first.Width)*in.Floats*max(1, warp/inRun) + w.stores*float64(last.Width)*out.Floats*max(1, warp/outRun)
	move := m.Move * threadsPerPoint * (w.moves*(1+c.Conflicts) + 2.5*w.lookups + m.Run*runs)

	lost := m.StoreRun + m.ShortStore/outRun
	if out.Skewed && last.Order == Across {
		lost += m.Skew // each run ends in sectors that another workgroup fills
	} else if out.Skewed {
		lost += m.RowSkew
	}
	memory := copying / 16 * (in.Bytes*(1+m.LoadRun/inRun) + out.Bytes*(1+lost/outRun))

	waits := (m.Latency + m.Barrier*w.barriers + m.LoadWait*w.loads + m.LookupWait*w.lookups) / points
	alone := (waits + m.LoneIssue*issue + m.LoneMove*move + m.LoneMemory*(in.Bytes+out.Bytes)) / e.resident

	fourth := func(x float64) float64 { return x * x * x * x }
	e.cost = math.Sqrt(math.Sqrt(fourth(memory) + fourth(issue) + fourth(move) + fourth(alone)))
	e.cost *= 1 + e.squeeze*(m.SqueezedLoad*w.loads+m.SqueezedLookup*w.lookups)/w.points
	if last.Role.InPairs() {
		e.cost *= 1 + m.PairedPoint*max(w.points-16, 0)
	}
	return e
}

// price returns what the planner makes least: the time to run, with a little for that to
// compile, or in software chiefly that to compile.
func (l Limits) price(c *Core, w *work, e estimate) float64 {
	text := w.flops + 30*(w.loads+w.stores+w.lookups) + 15*w.moves
	if !l.Software {
		return e.cost * (1 + 2e-6*text)
	}
	return (text*(1+w.barriers/16) + 100*e.cost) / float64(c.N)
}

// occupy finds how many workgroups are resident, and how many registers they can spare.
func (m *model) occupy(e *estimate, need *Need, w *work, warps int) {
	takes := m.Registers + m.PerPoint*w.points + m.PerClamp*w.heldClamps + m.PerPrime*w.prime
	if need.Loops {
		takes += m.PerSum * w.points
	}
	if need.Convolve {
		takes += m.ToConvolve
	}
	// allowed returns the registers that a thread can have if some workgroups are resident.
	allowed := func(groups int) float64 { return float64(min(255, registerFile/ceilDiv(groups*warps, schedulers)&^7)) }
	groups := max(registerFile/roundUp(int(takes), 8)*schedulers/warps, 1)
	doubt := min(allowed(groups+1)/takes, 1)
	for range 3 {
		doubt *= doubt
	}
	e.byBytes = min(max(sharedBytes/max(withGaps(e.bytes), 1), 1), maxResident)
	e.resident, e.spare = min(float64(groups)+doubt, float64(e.byBytes)), allowed(1)-w.leastRegisters(need)
	// The compiler shares out the registers as if warps could be split among the schedulers.
	if fit := min(groups, e.byBytes); fit > 1 && fit*warps%schedulers != 0 && m.Wants*takes > allowed(fit) {
		e.resident -= min(m.Overshoot, 1)
	}
	e.squeeze = max(1-allowed(min(e.byBytes, groups+1))/(m.Wants*takes), 0)
}

// leastRegisters estimates those below which the compiler spills, from 900 kernels of large workgroups.
func (w *work) leastRegisters(need *Need) float64 {
	perPoint := 2.25
	if need.Convolve {
		perPoint += 0.25
	}
	if need.Loops {
		perPoint++
	}
	return 11 + perPoint*w.points + 0.65*w.heldClamps
}

// withGaps adds to some workgroup memory the gaps that keep a tile clear of bank conflicts.
func withGaps(bytes int) int { return roundUp(bytes+max(bytes/32, min(bytes/8, 256)), sharedUnit) }

// run returns the adjacent points that neighbouring threads touch in a pass.
func (c *Core) run(p *Pass) int {
	switch p.Order {
	case Across:
		return c.Lines
	case Flat:
		return max(c.N, warp) * p.Width
	default:
		return min(c.Lanes*p.Width, p.Count)
	}
}
