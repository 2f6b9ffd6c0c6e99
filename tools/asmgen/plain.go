package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// printPlain prints one lane of a body as Go statements. element spells a place
// as an assignable float32.
func (t *target) printPlain(body func(*program), element func(place) string) {
	nodes := describe(body, false)
	uses := map[*node]int{}
	for _, n := range nodes {
		for _, a := range n.args {
			uses[a]++
		}
	}
	spelling, named := map[*node]string{}, 0
	for _, n := range nodes {
		args := make([]any, len(n.args))
		for i, a := range n.args {
			args[i] = spelling[a]
		}
		var value string
		switch n.op {
		case opConstant:
			spelling[n] = literal(n.words[0])
			continue
		case opParameter:
			spelling[n] = n.at.array
			continue
		case opStore:
			t.printf("%s = %s", element(n.at), bare(spelling[n.args[0]]))
			continue
		case opLoad:
			value = element(n.at)
		default:
			value = fmt.Sprintf(n.op.format, args...)
		}
		// A load keeps its turn, since a later store may overwrite its place.
		if uses[n] == 1 && n.op != opLoad {
			spelling[n] = "(" + value + ")"
			continue
		}
		spelling[n] = fmt.Sprintf("v%d", named)
		named++
		t.printf("%s := %s", spelling[n], value)
	}
}

// bare takes the brackets off an expression that was kept for a single use.
func bare(expression string) string {
	if strings.HasPrefix(expression, "(") {
		return expression[1 : len(expression)-1]
	}
	return expression
}

func literal(bits uint32) string {
	k := float64(math.Float32frombits(bits))
	if math.IsNaN(k) || math.IsInf(k, 0) {
		return fmt.Sprintf("math.Float32frombits(%#x)", bits)
	}
	return strconv.FormatFloat(k, 'g', -1, 32)
}
