package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

const nameWidth = 36

var legend = "The baseline is JavaScript that reads the same logs, splits them and keeps JSON.parse of each line.\n\n" +
	formatColumns("scenario", "time", "baseline", "ratio", "first", "freeze", "memory", "")

// sample is one measurement. A field that is 0 was not measured.
type sample struct {
	duration, baseline time.Duration
	// firstContent is the time until the first content was rendered.
	firstContent time.Duration
	// longestTask is the longest task of the page's thread. Browsers report none under minLongTask.
	longestTask     time.Duration
	tracksLongTasks bool
	// peakMemory is the peak resident size in bytes.
	peakMemory int64
	note       string
}

const minLongTask = 50 * time.Millisecond

func durationFromMillis(ms float64) time.Duration {
	return time.Duration(ms * float64(time.Millisecond))
}

func formatRow(name string, samples []sample) string {
	computeMedian := func(metric func(sample) float64) float64 {
		values := make([]float64, len(samples))
		for i, s := range samples {
			values[i] = metric(s)
		}
		return computePercentile(values, 50)
	}
	formatCell := func(layout string, metric func(sample) float64) string {
		if value := computeMedian(metric); value > 0 {
			return fmt.Sprintf(layout, value)
		}
		return "-"
	}
	freeze := formatCell("%.0f ms", func(s sample) float64 { return s.longestTask.Seconds() * 1000 })
	if freeze == "-" && samples[0].tracksLongTasks {
		freeze = fmt.Sprintf("<%d ms", minLongTask.Milliseconds())
	}
	return formatColumns(name,
		formatCell("%.1f ms", func(s sample) float64 { return s.duration.Seconds() * 1000 }),
		formatCell("%.1f ms", func(s sample) float64 { return s.baseline.Seconds() * 1000 }),
		// Each sample has its own baseline, taken just before it, so a load spike affects both.
		formatCell("%.2fx", func(s sample) float64 {
			if s.baseline == 0 {
				return 0
			}
			return s.duration.Seconds() / s.baseline.Seconds()
		}),
		formatCell("%.0f ms", func(s sample) float64 { return s.firstContent.Seconds() * 1000 }),
		freeze,
		formatCell("%.0f MB", func(s sample) float64 { return float64(s.peakMemory) / gen.MB }),
		samples[0].note)
}

func formatColumns(name, elapsed, baseline, ratio, first, freeze, memory, note string) string {
	return strings.TrimSpace(
		fmt.Sprintf(
			"%-*s %11s %11s %7s %8s %8s %8s  %s",
			nameWidth,
			name,
			elapsed,
			baseline,
			ratio,
			first,
			freeze,
			memory,
			note,
		),
	)
}

// computePercentile returns the smallest value that is at least percent of values.
func computePercentile(values []float64, percent int) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)*percent+99)/100-1]
}
