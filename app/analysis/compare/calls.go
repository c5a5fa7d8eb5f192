package compare

import (
	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// maxAlignmentDepth bounds the passes over a range, each of which resolves about 100 differences.
const maxAlignmentDepth = 200

// call is one element of a sequence to align. Equal calls have the same symbol.
type call struct {
	eventIndex int
	symbol     rune
}

// alignCalls aligns the calls of agents. signatures is indexed by side, agent and event.
func alignCalls(agents [2]*run.Agent, signatures [2][][]uint64) []Row {
	symbols := map[uint64]rune{}
	var calls [2][]call
	for side, agent := range agents {
		for i, signature := range signatures[side][agent.Index] {
			if agent.Events[i].Kind != run.KindCall {
				continue
			}
			if symbols[signature] == 0 {
				symbols[signature] = rune(len(symbols) + 1)
			}
			calls[side] = append(calls[side], call{eventIndex: i, symbol: symbols[signature]})
		}
	}
	// The common prefix is matched first, so that the first unequal row is the first divergence.
	var matches [][2]int
	a, b := calls[A], calls[B]
	for len(a) > 0 && len(b) > 0 && a[0].symbol == b[0].symbol {
		matches = append(matches, [2]int{a[0].eventIndex, b[0].eventIndex})
		a = a[1:]
		b = b[1:]
	}
	return buildRows(calls, appendMatches(matches, a, b, 0))
}

// appendMatches appends the event indexes of a common subsequence of a and b.
// Package lcs stops after a fixed number of differences, so the ranges that it leaves are aligned again.
func appendMatches(matches [][2]int, a, b []call, depth int) [][2]int {
	a = filterShared(a, b)
	b = filterShared(b, a)
	if len(a) == 0 || depth == maxAlignmentDepth {
		return matches
	}
	end := lcs.Diff{Start: len(a), End: len(a), ReplStart: len(b), ReplEnd: len(b)}
	var previous lcs.Diff
	for _, diff := range append(lcs.DiffRunes(listSymbols(a), listSymbols(b)), end) {
		for offset := range diff.Start - previous.End {
			matches = append(matches, [2]int{a[previous.End+offset].eventIndex, b[previous.ReplEnd+offset].eventIndex})
		}
		if diff.End-diff.Start < len(a) {
			matches = appendMatches(matches, a[diff.Start:diff.End], b[diff.ReplStart:diff.ReplEnd], depth+1)
		}
		previous = diff
	}
	return matches
}

// filterShared returns the calls that also occur in others. The rest can be in no common subsequence.
func filterShared(calls, others []call) []call {
	if len(calls) == 0 {
		return nil
	}
	isShared := map[rune]bool{}
	for _, other := range others {
		isShared[other.symbol] = true
	}
	var shared []call
	for _, candidate := range calls {
		if isShared[candidate.symbol] {
			shared = append(shared, candidate)
		}
	}
	return shared
}

func listSymbols(calls []call) []rune {
	symbols := make([]rune, len(calls))
	for i := range calls {
		symbols[i] = calls[i].symbol
	}
	return symbols
}

// buildRows returns one row for each of matches, and puts the calls between two matches side by side.
func buildRows(calls [2][]call, matches [][2]int) []Row {
	var rows []Row
	for {
		row := Row{Events: [2]int{Absent, Absent}}
		for side := range calls {
			if len(calls[side]) > 0 && (len(matches) == 0 || calls[side][0].eventIndex != matches[0][side]) {
				row.Events[side] = calls[side][0].eventIndex
				calls[side] = calls[side][1:]
			}
		}
		if row.Events == [2]int{Absent, Absent} {
			if len(matches) == 0 {
				return rows
			}
			row = Row{Events: matches[0], IsEqual: true}
			matches = matches[1:]
			calls[A] = calls[A][1:]
			calls[B] = calls[B][1:]
		}
		rows = append(rows, row)
	}
}
