package compare

import (
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// NoDifferenceMessage describes a comparison for which [Comparison.IsDifferent] is false.
const NoDifferenceMessage = "The runs do not differ."

// NameSide returns "A" or "B".
func NameSide(side int) string { return string(rune('A' + side)) }

// Label returns the name of the pair: the label that both agents have, or each one's.
func (p *Pair) Label() string {
	a, b := p.Agents[A], p.Agents[B]
	switch {
	case a == nil:
		return textfmt.SingleLine(b.Label)
	case b == nil || a.Label == b.Label:
		return textfmt.SingleLine(a.Label)
	}
	return textfmt.SingleLine(a.Label) + " / " + textfmt.SingleLine(b.Label)
}

// Describe summarizes the pair's difference, such as "only in A" or "diverges at call 4, 12 calls in common".
func (p *Pair) Describe() string {
	switch {
	case p.Agents[B] == nil:
		return "only in A"
	case p.Agents[A] == nil:
		return "only in B"
	}
	firstRow := p.FirstDifferentRow()
	if firstRow < 0 {
		return "same calls"
	}
	equalCount := 0
	for _, row := range p.Rows {
		if row.IsEqual {
			equalCount++
		}
	}
	return "diverges at call " + textfmt.Number(firstRow+1) + ", " + textfmt.Count(equalCount, "call") + " in common"
}

// DescribeAgent returns the status, calls and cost of the pair's agent of side, or "" if there is none.
func (p *Pair) DescribeAgent(side int) string {
	if p.Agents[side] == nil {
		return ""
	}
	state := p.Agents[side].FinalState()
	return textfmt.Join(string(state.Status), runfmt.Calls(state.CallCount, state.ErrorCount), runfmt.Cost(state.Usage))
}

// DescribeCall returns the tool and title of the call of pair's agent of side at eventIndex, which may be [Absent].
func (c *Comparison) DescribeCall(pair *Pair, side, eventIndex int) string {
	if eventIndex == Absent {
		return "no further call"
	}
	return textfmt.SingleLine(runfmt.Event(c.Runs[side], &pair.Agents[side].Events[eventIndex]))
}

// DescribeFirstDifference describes the calls of [Pair.FirstDifference].
func (c *Comparison) DescribeFirstDifference(pair *Pair) [2]string {
	events, _ := pair.FirstDifference()
	return [2]string{c.DescribeCall(pair, A, events[A]), c.DescribeCall(pair, B, events[B])}
}
