package costview

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// CauseRow is the share of one cause, formatted for display.
type CauseRow struct {
	Cause attribution.Cause
	// Fraction is of the cost or, if no request has a price, of the tokens.
	Fraction        float64
	Percent, Amount string
}

// ListCauses returns the causes of estimate, largest first. The amounts add up to the formatted total.
func ListCauses(estimate *attribution.Attribution) []CauseRow {
	shares := estimate.RankCauses()
	hasCost := estimate.Usage.USD > 0
	fractions := make([]float64, len(shares))
	for i, share := range shares {
		fractions[i] = share.Tokens / float64(max(estimate.Usage.Tokens.Total(), 1))
		if hasCost {
			fractions[i] = share.USD / estimate.Usage.USD
		}
	}
	percents := apportion(100, fractions)
	cents := apportion(math.Round(100*estimate.Usage.USD), fractions)
	rows := make([]CauseRow, len(shares))
	for i, share := range shares {
		rows[i] = CauseRow{Cause: share.Cause, Fraction: fractions[i], Percent: strconv.Itoa(int(percents[i])) + "%"}
		if percents[i] == 0 {
			rows[i].Percent = "<1%"
		}
		switch {
		case !hasCost:
			rows[i].Amount = textfmt.CompactNumber(int64(share.Tokens))
		case cents[i] == 0:
			rows[i].Amount = textfmt.USD(min(share.USD, 0.001))
		default:
			rows[i].Amount = textfmt.USD(cents[i] / 100)
		}
	}
	return rows
}

// apportion divides total into whole numbers in proportion to fractions, by the largest remainder method.
func apportion(total float64, fractions []float64) []float64 {
	parts := make([]float64, len(fractions))
	indexes := make([]int, len(fractions))
	remainingTotal := total
	for i, fraction := range fractions {
		parts[i] = math.Floor(total * fraction)
		indexes[i] = i
		remainingTotal -= parts[i]
	}
	slices.SortStableFunc(indexes, func(a, b int) int {
		return cmp.Compare(total*fractions[b]-parts[b], total*fractions[a]-parts[a])
	})
	for _, i := range indexes[:min(max(int(remainingTotal), 0), len(indexes))] {
		parts[i]++
	}
	return parts
}

// ContentRow is an expensive event or cache miss, formatted for display.
type ContentRow struct {
	Target run.EventID
	// Kind is a tool's name or the kind of event, and Title its command, path or text.
	Kind, Title string
	// IsPath is set if the end of Title identifies it.
	IsPath bool
	// Size is the tokens and the number of requests, such as "41k × 96". Amount is "" if there is no price.
	Size, Amount string
	// Description has all the fields in a sentence.
	Description string
}

// ListContent returns at most limit of the most expensive events, of all causes or of the given ones.
func ListContent(r *run.Run, estimate *attribution.Attribution, limit int, causes ...attribution.Cause) []ContentRow {
	var rows []ContentRow
	for _, content := range estimate.RankContent(limit, causes...) {
		agent, event := r.Event(content.Event)
		tokens := textfmt.CompactNumber(content.Tokens)
		row := ContentRow{Target: content.Event, Size: tokens, Amount: formatAmount(content.USD)}
		row.Kind, row.Title = describeEvent(r, event)
		row.Title = cmp.Or(row.Title, "at "+runfmt.Position(r, r.EventTime(content.Event)))
		row.IsPath = event.Action == run.ActionRead || event.Action == run.ActionEdit
		size := tokens + " tokens"
		if content.RequestCount > 0 {
			row.Size += " × " + textfmt.Number(content.RequestCount)
			size += ", sent in " + textfmt.Count(content.RequestCount, "request")
		}
		row.Description = textfmt.Join(runfmt.Event(r, event), size, formatAgent(r, agent), row.Amount)
		rows = append(rows, row)
	}
	return rows
}

// ListCacheMisses returns at most limit of the most expensive cache misses.
func ListCacheMisses(r *run.Run, estimate *attribution.Attribution, limit int) []ContentRow {
	misses := slices.SortedStableFunc(slices.Values(estimate.CacheMisses), func(a, b attribution.CacheMiss) int {
		return cmp.Compare(b.USD, a.USD)
	})
	var rows []ContentRow
	for _, miss := range misses[:min(len(misses), limit)] {
		row := ContentRow{
			Target: findLatestEvent(miss.Agent, miss.Agent.RequestTime(miss.RequestIndex)),
			Kind:   describeMissReason(miss),
			Size:   textfmt.CompactNumber(miss.Tokens),
			Amount: formatAmount(miss.USD),
		}
		row.Description = textfmt.Join(row.Kind, row.Size+" tokens not cached", formatAgent(r, miss.Agent), row.Amount)
		rows = append(rows, row)
	}
	return rows
}

func describeMissReason(miss attribution.CacheMiss) string {
	agent := miss.Agent
	model := agent.Requests[miss.RequestIndex].Model
	pause, mayHaveExpired := miss.FindPause()
	switch {
	case model != agent.Requests[miss.RequestIndex-1].Model:
		return "Switch to " + runfmt.Model(model)
	case mayHaveExpired:
		return "After a pause of " + textfmt.Duration(pause)
	}
	return "No reason logged"
}

func describeEvent(r *run.Run, event *run.Event) (kind, title string) {
	if event.Kind == run.KindCall {
		return event.Tool, textfmt.RelativePath(event.Title, r.Cwd)
	}
	title = textfmt.StripMarkdown(event.Title)
	switch event.Kind {
	case run.KindPrompt:
		return "Prompt", title
	case run.KindTask:
		return "Task", title
	case run.KindAnswer:
		return "Answer", title
	case run.KindThinking:
		return "Thinking", title
	case run.KindCompaction:
		return "Summary", title
	case run.KindAgentMessage:
		return "Message", title
	default:
		return "Output", title
	}
}

func formatAmount(usd float64) string {
	if usd == 0 {
		return ""
	}
	return textfmt.USD(usd)
}

// formatAgent names agent if it is not the only one of r.
func formatAgent(r *run.Run, agent *run.Agent) string {
	if len(r.Agents) == 1 {
		return ""
	}
	return "in " + agent.Label
}

// DescribeLimits returns the sentences on what the total omits, or "".
func DescribeLimits(r *run.Run, usage run.Usage) string {
	var sentences []string
	switch {
	case !usage.HasPrice():
		sentences = append(sentences, "The model has no price, so these are tokens.")
	case usage.UnpricedCount > 0:
		sentences = append(sentences, "Excludes "+textfmt.Count(usage.UnpricedCount, "request")+" without a price.")
	}
	if r.MissingAgentCount > 0 {
		sentences = append(sentences, "Excludes "+textfmt.Count(r.MissingAgentCount, "sub-agent")+" without a log.")
	}
	return strings.Join(sentences, " ")
}
