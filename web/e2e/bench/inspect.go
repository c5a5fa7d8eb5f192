package main

import (
	"fmt"
	"slices"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// inspectScenarios time `awv inspect --json` against the browser's baseline.
func inspectScenarios() []scenario {
	return slices.Concat(
		buildInputScenarios(
			"inspect",
			prepareInspect,
			oneMB,
			longSession,
			manyAgents,
			manySessions,
			tinyLines,
			images,
			gzipped,
			twoGB,
		),
		buildCaptureScenarios("inspect", prepareInspect),
		buildReaderScenarios("inspect", prepareInspect, readerCaptures...),
		buildReaderScenarios("inspect", prepareInspect, databaseCapture),
	)
}

type inspectOutput struct {
	Runs []struct {
		Agents []struct {
			Calls int `json:"tool_calls"`
		}
	}
}

func prepareInspect(b *bench, spec gen.Spec) func() sample {
	logs := b.generateLogs(spec)
	baseline, note := b.prepareBaseline(spec)
	return func() sample {
		result, s := timeCommand[inspectOutput](b, logs, b.awvPath, "inspect", "--json", inputPath(logs))
		calls := 0
		for _, r := range result.Runs {
			for _, agent := range r.Agents {
				calls += agent.Calls
			}
		}
		if calls != logs.CallCount {
			b.Fatal(fmt.Sprintf("awv inspect found %d tool calls of %d", calls, logs.CallCount))
		}
		s.baseline = baseline()
		s.note = note
		return s
	}
}
