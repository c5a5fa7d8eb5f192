package findings

import (
	"cmp"
	"context"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	maxCostlyContents = 3
	// Content is costly if it is large, is sent repeatedly, and causes a large share of the cost or a large amount.
	minCostlyTokens   = 10_000
	minCostlyRequests = 3
	minCostlyShare    = 0.1
	minCostlyUSD      = 3
	// minNotableUSD is the smallest avoidable cost that deserves attention.
	minNotableUSD = 1
)

// newCostlyContentFinder reports the large outputs and prompts that every later request paid for again.
func newCostlyContentFinder(_ context.Context, input *Input) finder {
	const maxCandidates = 10
	candidates := slices.DeleteFunc(input.Attribution.RankContent(maxCandidates), func(content attribution.Content) bool {
		_, event := input.Run.Event(content.Event)
		isAvoidable := event.Kind == run.KindCall || event.Kind == run.KindPrompt || event.Kind == run.KindAgentMessage
		return content.Tokens < minCostlyTokens || !isAvoidable
	})
	return func(at playhead) []Finding {
		return findCostlyContent(input.Run, candidates, input.Attribution.Usage, at)
	}
}

func findCostlyContent(r *run.Run, candidates []attribution.Content, total run.Usage, at playhead) []Finding {
	var costly []attribution.Content
	var occurrences []run.EventID
	var totalUSD float64
	for _, content := range candidates {
		content = prorateContent(r, content, at)
		isCostly := computeShare(content, total) >= minCostlyShare || content.USD >= minCostlyUSD
		if isCostly && content.RequestCount >= minCostlyRequests && len(costly) < maxCostlyContents {
			costly = append(costly, content)
			occurrences = append(occurrences, content.Event)
			totalUSD += content.USD
		}
	}
	if len(costly) == 0 {
		return nil
	}
	top := slices.MaxFunc(costly, func(a, b attribution.Content) int { return cmp.Compare(a.USD, b.USD) })
	finding := newFinding(r, CostlyContent, Note, occurrences)
	noun, source := describeContent(r, top.Event)
	finding.Headline = "One " + noun
	if len(costly) > 1 {
		finding.Headline = textfmt.Count(len(costly), "large item")
	}
	if totalUSD > 0 {
		finding.Headline += " cost " + textfmt.USD(totalUSD)
	} else {
		finding.Headline += " filled much of the context"
	}
	if top.USD >= minNotableUSD && computeShare(top, total) >= minCostlyShare {
		finding.Severity = Warning
		finding.Badge = textfmt.USD(top.USD) + " " + noun
	}
	finding.Detail = textfmt.CompactNumber(top.Tokens) + " tokens of " + source +
		", sent again in " + textfmt.Count(top.RequestCount, "request")
	finding.Detail = textfmt.Join(finding.Detail, finding.formatAgentsOf(r))
	return []Finding{finding}
}

// prorateContent limits content to the requests up to the playhead.
func prorateContent(r *run.Run, content attribution.Content, at playhead) attribution.Content {
	if at.isAtEnd() || content.RequestCount == 0 {
		return content
	}
	agent := r.Agents[content.Event.Agent]
	earlierCount := agent.StateAt(agent.ResultTime(int(content.Event.Event))).Usage.RequestCount
	requestCount := min(max(agent.StateAt(at.time).Usage.RequestCount-earlierCount, 0), content.RequestCount)
	content.USD *= float64(requestCount) / float64(content.RequestCount)
	content.RequestCount = requestCount
	return content
}

// computeShare returns the content's share of the run's cost or, if that is not fully known, of its tokens.
func computeShare(content attribution.Content, total run.Usage) float64 {
	if total.UnpricedCount == 0 && total.USD > 0 {
		return content.USD / total.USD
	}
	return float64(content.Tokens) * float64(content.RequestCount) / float64(max(total.Tokens.Total(), 1))
}

func describeContent(r *run.Run, id run.EventID) (noun, source string) {
	_, event := r.Event(id)
	title := textfmt.Truncate(textfmt.ShortenPaths(event.Title, r.Cwd), 60)
	switch {
	case event.Kind == run.KindPrompt:
		return "prompt", "“" + title + "”"
	case event.Kind != run.KindCall:
		return "message", "“" + title + "”"
	case event.Action == run.ActionRead:
		return "file read", cmp.Or(title, event.Tool)
	case event.Action == run.ActionEdit:
		return "edit", cmp.Or(title, event.Tool)
	case event.Action == run.ActionCommand:
		return "output", cmp.Or(title, event.Tool)
	}
	return "output", describeCall(r, event)
}
