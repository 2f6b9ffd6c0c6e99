package main

import (
	"fmt"
	"strings"
)

// printPlain prints a body as Go statements. element spells a place as an
// assignable float.
func (s *source) printPlain(nodes []*node, element func(place) string) {
	uses := map[*node]int{}
	for _, n := range nodes {
		for _, a := range n.args {
			uses[a]++
		}
	}
	spelling, named := map[*node]string{}, 0
	for _, n := range nodes {
		value := n.op.plain
		for _, a := range n.args {
			value = strings.Replace(value, "%s", spelling[a], 1)
		}
		switch n.op {
		case opConstant:
			spelling[n] = n.literal
			continue
		case opParameter:
			spelling[n] = n.at.array
			continue
		case opStore:
			s.line(element(n.at), " = ", bare(spelling[n.args[0]]))
			continue
		case opLoad:
			value = element(n.at)
		}
		// A load keeps its turn, since a later store may overwrite its place.
		if uses[n] == 1 && n.op != opLoad {
			spelling[n] = "(" + value + ")"
			continue
		}
		spelling[n] = fmt.Sprintf("v%d", named)
		named++
		s.line(spelling[n], " := ", value)
	}
}

// bare takes the brackets off an expression that was kept for a single use.
func bare(expression string) string {
	if strings.HasPrefix(expression, "(") {
		return expression[1 : len(expression)-1]
	}
	return expression
}
