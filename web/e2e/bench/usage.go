package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

// usageScenarios time `awv usage` without its cache. Their baseline is ccusage, if that is on PATH.
func usageScenarios() []scenario {
	return buildInputScenarios("usage", prepareUsage,
		logInput{"500-sessions", gen.Spec{Bytes: 200 * gen.MB, SessionCount: 500}},
		logInput{"1GB-session", gen.Spec{Bytes: 1000 * gen.MB, Shape: gen.Tiny}},
		logInput{"1GB", gen.Spec{Bytes: 1000 * gen.MB, SessionCount: 1000}},
	)
}

type awvUsage struct {
	Total struct{ Tokens report.Tokens }
}

type ccUsage struct {
	Totals struct{ TotalTokens int64 }
}

func prepareUsage(b *bench, spec gen.Spec) func() sample {
	logs := b.generateLogs(spec)
	version, err := exec.Command("ccusage", "--version").Output()
	hasCcusage := err == nil
	return func() sample {
		awvOutput, s := timeCommand[awvUsage](b, logs, b.awvPath, "usage", "--json", logs.Dir)
		if t := awvOutput.Total.Tokens; t.Input+t.CacheRead+t.CacheWrite+t.Output != logs.Tokens.Total() {
			b.Fatal(fmt.Sprintf("awv usage counts %+v of %+v", t, logs.Tokens))
		}
		if !hasCcusage {
			s.note = "no baseline: ccusage is not on PATH"
			return s
		}
		ccusageOutput, ccusageSample := timeCommand[ccUsage](
			b,
			logs,
			"ccusage",
			string(spec.Format),
			"daily",
			"--offline",
			"--json",
		)
		s.baseline = ccusageSample.duration
		s.note = "baseline is " + strings.TrimSpace(string(version)) + ", with the same tokens"
		if ccusageOutput.Totals.TotalTokens != logs.Tokens.Total() {
			s.note = fmt.Sprintf(
				"baseline is %s, which counts %d tokens of %d",
				strings.TrimSpace(string(version)),
				ccusageOutput.Totals.TotalTokens,
				logs.Tokens.Total(),
			)
		}
		return s
	}
}
