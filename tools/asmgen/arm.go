package main

import (
	"encoding/binary"
	"fmt"
	"log"
	"slices"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// arm prints NEON. A float for every lane is loaded into the first alone, and
// products take it from there.
type arm struct {
	*function
	usesPool bool
	last     access
	// An address has an index or a displacement, but not both. sums are the
	// bases plus indices that the registers for them hold, and next is the oldest.
	sums [len(armSums)]address
	next int
}

const armTemp, armPool gpr = "R17", "R26"

var (
	armSums      = [...]gpr{"R16", "R24", "R25"}
	armRegisters = []gpr{
		"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
		"R19", "R20", "R21", "R22", "R23",
	}
)

// encodings are for the instructions that Go's assembler lacks, with zeros for
// the registers and the precision.
var encodings = map[string]uint32{
	"fadd": 0x4e20d400, "fsub": 0x4ea0d400, "fmul": 0x6e20dc00, "fdiv": 0x6e20fc00, "fmax": 0x4e20f400,
	"fcmgt": 0x6ea0e400, "fcmge": 0x6e20e400, "fsqrt": 0x6ea1f800, "scvtf": 0x4e21d800,
	"fmul by lane": 0x4f809000, "fmla by lane": 0x4f801000, "fmls by lane": 0x4f805000,
}

// word prints an instruction by its encoding, which a disassembler must read as meant.
func (m *arm) word(name string, registers ...int) {
	code, operands := encodings[name], make([]string, len(registers))
	if m.size == double {
		code |= 1 << 22
	}
	for i, r := range registers {
		code |= uint32(r) << [...]int{0, 5, 16}[i]
		operands[i] = fmt.Sprintf("v%d.%s", r, m.either("4s", "2d"))
	}
	name, byLane := strings.CutSuffix(name, " by lane")
	if byLane {
		operands[2] = fmt.Sprintf("v%d.%s[0]", registers[2], m.either("s", "d"))
	}
	meant := name + " " + strings.Join(operands, ", ")
	if read, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, code)); err != nil || arm64asm.GNUSyntax(read) != meant {
		log.Fatalf("%#x is meant as %q, but reads as %v (%v)", code, meant, read, err)
	}
	m.emit(fmt.Sprintf("WORD $%#x // %s", code, meant))
}

// pooled turns a constant's address into one from a register.
func (m *arm) pooled(at address) address {
	m.usesPool = true
	return address{base: armPool, disp: at.disp}
}

// changed forgets the sums that depend on r.
func (m *arm) changed(r gpr) {
	for i, sum := range m.sums {
		if sum.base == r || sum.index == r {
			m.sums[i] = address{}
		}
	}
}

// sum prints dst = base + index·scale.
func (m *arm) sum(dst gpr, at address) {
	shift := slices.Index([]int{1, 2, 4, 8}, at.scale)
	m.emit("ADD", text(fmt.Sprintf("%s<<%d", at.index, shift)), at.base, dst)
}

// flat returns an address without an index.
func (m *arm) flat(at address) address {
	if at.index == "" {
		return at
	}
	key := address{base: at.base, index: at.index, scale: at.scale}
	i := slices.Index(m.sums[:], key)
	if i == none {
		i, m.next = m.next, (m.next+1)%len(m.sums)
		m.sums[i] = key
		m.sum(armSums[i], at)
	}
	return address{base: armSums[i], disp: at.disp}
}

func (m *arm) compute(operation string, dst gpr, src operand) {
	at, inMemory := src.(address)
	if inMemory {
		src = m.flat(at)
	}
	switch _, inRegister := src.(gpr); {
	case operation == move:
		m.emit("MOVD", src, dst)
	case inMemory || operation == mul && !inRegister:
		m.emit("MOVD", src, armTemp)
		m.emit(operation, armTemp, dst)
	default:
		m.emit(operation, src, dst)
	}
	m.changed(dst)
}

func (m *arm) save(at address, src gpr) { m.emit("MOVD", src, m.flat(at)) }

func (m *arm) loadUint32(dst gpr, at address) {
	m.emit("MOVWU", m.flat(at), dst)
	m.changed(dst)
}

func (m *arm) locate(dst gpr, at address) {
	if at.index != "" && at.disp == 0 {
		m.sum(dst, at)
	} else {
		at = m.flat(at)
		m.emit("ADD", immediate(at.disp), at.base, dst)
	}
	m.changed(dst)
}

func (m *arm) compare(a gpr, b operand) { m.emit("CMP", b, a) }

func (m *arm) countDown(r gpr) {
	m.emit("SUBS", immediate(1), r)
	m.changed(r)
}

func (m *arm) jump(condition, label string) { m.emit("B"+condition, text(label)) }

func (m *arm) label(name string) {
	m.emit(name + ":")
	clear(m.sums[:])
}

func (m *arm) prefetch(at address) { m.emit("PRFM", m.flat(at), text("PLDL1KEEP")) }

// The link register is saved at the stack pointer, which is aligned.
func (m *arm) alignedFrame(r gpr) []string {
	return []string{fmt.Sprintf("ADD $%d, RSP, %s", m.bytes, r)}
}

func (m *arm) finish() {
	if m.usesPool {
		m.lines = slices.Insert(m.lines, 0, fmt.Sprintf("MOVD $%s(SB), %s", poolSymbol, armPool))
	}
	m.emit("RET")
}

// An access is a load or a store of one register.
type access struct {
	stores   bool
	bytes    int
	at       address
	register int
	line     int // where it was printed
}

// move prints an access, as one instruction with the last if that was its neighbour.
func (m *arm) move(stores bool, r int, at address, how extent) {
	this, last := access{stores, m.bytes, m.flat(at), r, len(m.lines)}, m.last
	if how == firstLane || how == sameLanes {
		this.bytes = m.size
	}
	suffix := map[int]string{single: "S", double: "D", quadBytes: "Q"}[this.bytes]
	name, registers := "FMOV", text(fmt.Sprint("F", r))
	m.last = this
	if this == (access{last.stores, last.bytes, last.at.plus(last.bytes), r, last.line + 1}) && r != last.register &&
		last.at.base != "FP" && last.at.disp%last.bytes == 0 && last.at.disp >= 0 && last.at.disp < 64*last.bytes {
		m.lines, m.last = m.lines[:last.line], access{}
		this.at, registers = last.at, text(fmt.Sprintf("(F%d, F%d)", last.register, r))
		if name = "FLDP"; stores {
			name = "FSTP"
		}
	}
	if stores {
		m.emit(name+suffix, registers, this.at)
	} else {
		m.emit(name+suffix, this.at, registers)
	}
}

func (m *arm) load(r int, at address, how extent)  { m.move(false, r, at, how) }
func (m *arm) store(at address, r int, how extent) { m.move(true, r, at, how) }

func (m *arm) vector(r int) text { return text(fmt.Sprintf("V%d.%s", r, m.either("S4", "D2"))) }
func bytesOf(r int) text         { return text(fmt.Sprintf("V%d.B16", r)) }

func (m *arm) spread(r int, at address) {
	m.load(r, at, firstLane)
	m.emit("VDUP", text(fmt.Sprintf("V%d.%s[0]", r, m.either("S", "D"))), m.vector(r))
}

func (m *arm) copy(dst, src int) { m.emit("VMOV", bytesOf(src), bytesOf(dst)) }

func isShared(v *node) bool { return v.op == opLoad && v.at.pitch == 0 }

func (m *arm) operate(a *allocator, n *node) {
	name, args := n.op.neon, slices.Clone(n.args)
	if n.op.overwrites {
		args = args[1:]
	}
	if slices.ContainsFunc(n.args, isShared) {
		if name += " by lane"; isShared(args[0]) {
			slices.Reverse(args)
		}
		if isShared(args[0]) || !isShared(args[1]) || encodings[name] == 0 {
			log.Fatalf("%s takes a shared float as other than one factor", n.op.neon)
		}
	}
	registers := make([]int, 1, 3)
	for _, v := range args {
		registers = append(registers, a.inRegister(v, n))
	}
	instruction := func(r int) {
		registers[0] = r
		m.instruction(name, registers)
	}
	if n.op.overwrites {
		a.overwrite(n, n.args[0], instruction)
	} else {
		instruction(a.define(n))
	}
}

// instruction takes its registers in Arm's order, the destination first.
func (m *arm) instruction(name string, registers []int) {
	spell := m.vector
	switch name {
	case "fmla", "fmls":
		name = "V" + strings.ToUpper(name)
	case opBytes.neon:
		m.emit(name, bytesOf(registers[2]), "["+bytesOf(registers[1])+"]", bytesOf(registers[0]))
		return
	case opSelect.neon, opAnd.neon, opSwapHalves.neon:
		spell = bytesOf
	}
	if encodings[name] != 0 {
		m.word(name, registers...)
		return
	}
	var operands []fmt.Stringer
	for _, r := range slices.Backward(registers) {
		operands = append(operands, spell(r))
	}
	m.emit(name, operands...)
}
