package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const unknownValue = "unknown"

// StatusKey is the key of the one metric that is not a number.
const StatusKey = "status"

// Metric is one total of both runs.
type Metric struct {
	// Key names the metric in JSON, and Label on screen.
	Key, Label string
	// IsCause is set for a part of the cost.
	IsCause bool
	// Numbers has nil for a value that is unknown or not a number.
	Numbers [2]*float64
	// Texts are the values for display.
	Texts [2]string
	// Difference is B minus A, such as "+$1.20 (+12%)". It is "" if they are equal or one is unknown.
	Difference string
}

// IsDifferent reports whether the two values differ.
func (m *Metric) IsDifferent() bool { return m.Difference != "" || m.Texts[A] != m.Texts[B] }

func listMetrics(ctx context.Context, runs [2]*run.Run) []Metric {
	totals := [2]run.Totals{runs[A].FinalTotals(), runs[B].FinalTotals()}
	formatCount := func(count float64) string { return textfmt.Number(int64(count)) }
	formatSeconds := func(seconds float64) string {
		return textfmt.Duration(time.Duration(seconds * float64(time.Second)))
	}
	formatTokens := func(count float64) string { return textfmt.CompactNumber(int64(count)) }
	isPriced := func(side int) bool { return totals[side].Usage.HasPrice() && totals[side].Usage.UnpricedCount == 0 }

	cost := newMetric("cost_usd", "Cost", textfmt.USD, func(side int) (float64, bool) {
		return totals[side].Usage.USD, isPriced(side)
	})
	for side := range runs {
		cost.Texts[side] = cmp.Or(runfmt.Cost(totals[side].Usage), unknownValue)
	}
	metrics := []Metric{
		{Key: StatusKey, Label: "Outcome", Texts: [2]string{string(totals[A].Status), string(totals[B].Status)}},
		newMetric("active_seconds", "Active time", formatSeconds, func(side int) (float64, bool) {
			return timing.ComputeActiveTime(runs[side]).Seconds(), !runs[side].Untimed
		}),
		newMetric("agent_count", "Agents", formatCount, func(side int) (float64, bool) {
			return float64(totals[side].AgentCount), true
		}),
		newMetric("tool_calls", "Tool calls", formatCount, func(side int) (float64, bool) {
			return float64(totals[side].CallCount), true
		}),
		newMetric("tool_errors", "Failed calls", formatCount, func(side int) (float64, bool) {
			return float64(totals[side].ErrorCount), !runs[side].ErrorsUnknown()
		}),
		newMetric("tokens", "Tokens", formatTokens, func(side int) (float64, bool) {
			return float64(totals[side].Usage.Tokens.Total()), totals[side].Usage.RequestCount > 0
		}),
		cost,
	}
	estimates := [2]*attribution.Attribution{attribution.Estimate(ctx, runs[A]), attribution.Estimate(ctx, runs[B])}
	for cause := range attribution.CauseCount {
		if estimates[A].ByCause[cause].USD == 0 && estimates[B].ByCause[cause].USD == 0 {
			continue
		}
		share := newMetric(cause.String(), cause.Label(), textfmt.USD, func(side int) (float64, bool) {
			return estimates[side].ByCause[cause].USD, isPriced(side)
		})
		share.IsCause = true
		metrics = append(metrics, share)
	}
	return metrics
}

func newMetric(
	key, label string, formatValue func(float64) string, getValue func(side int) (value float64, isKnown bool),
) Metric {
	metric := Metric{Key: key, Label: label, Texts: [2]string{unknownValue, unknownValue}}
	for side := range metric.Numbers {
		if value, isKnown := getValue(side); isKnown {
			metric.Numbers[side] = &value
			metric.Texts[side] = formatValue(value)
		}
	}
	if metric.Numbers[A] != nil && metric.Numbers[B] != nil {
		metric.Difference = formatDifference(*metric.Numbers[A], *metric.Numbers[B], formatValue)
	}
	return metric
}

func formatDifference(a, b float64, formatValue func(float64) string) string {
	const roundingError, minRelativeDifference, minFactor = 1e-9, 0.005, 10
	magnitude := math.Abs(b - a)
	if magnitude < roundingError {
		return ""
	}
	sign := "+"
	if b < a {
		sign = "−"
	}
	amount := formatValue(magnitude)
	ratio := ""
	switch {
	case a > 0 && b/a >= minFactor:
		ratio = fmt.Sprintf("×%.0f", b/a)
	case a > 0 && magnitude/a >= minRelativeDifference:
		ratio = fmt.Sprintf("%s%.0f%%", sign, 100*magnitude/a)
	}
	switch {
	case strings.HasPrefix(amount, "<"):
		// An amount that is too small to display is an upper bound, which cannot take a sign.
		return cmp.Or(ratio, "negligible")
	case ratio == "":
		return sign + amount
	}
	return sign + amount + " (" + ratio + ")"
}
