package main

import "github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"

// logInput is a named input that can be generated in either format.
type logInput struct {
	name string
	spec gen.Spec
}

var (
	oneMB       = logInput{"1MB", gen.Spec{Bytes: gen.MB}}
	tenMB       = logInput{"10MB", gen.Spec{Bytes: 10 * gen.MB}}
	longSession = logInput{"100MB", gen.Spec{Bytes: 100 * gen.MB}}
	twoGB       = logInput{"2GB", gen.Spec{Bytes: 2000 * gen.MB}}
	manyAgents  = logInput{"1000-agents", gen.Spec{Bytes: 100 * gen.MB, AgentCount: 1000}}
	// tinyLines has over 100,000 events.
	tinyLines      = logInput{"tiny-lines", gen.Spec{Bytes: 200 * gen.MB, Shape: gen.Tiny}}
	images         = logInput{"images", gen.Spec{Bytes: 100 * gen.MB, Shape: gen.Images}}
	chinese        = logInput{"chinese", gen.Spec{Bytes: 100 * gen.MB, Shape: gen.Chinese}}
	gzipped        = logInput{"gzip", gen.Spec{Bytes: 100 * gen.MB, Compression: gen.Gzip}}
	zstdCompressed = logInput{"zstd", gen.Spec{Bytes: 100 * gen.MB, Compression: gen.Zstd}}
	manySessions   = logInput{"5000-sessions", gen.Spec{Bytes: 200 * gen.MB, SessionCount: 5000}}
	hugeDirectory  = logInput{"5000-sessions-2GB", gen.Spec{Bytes: 2000 * gen.MB, SessionCount: 5000}}
)

// capture is a log that a real CLI wrote. path is relative to the fixture directory.
type capture struct{ name, path string }

// repeatedSpec returns the input that repeats c to 100 MB.
func (c capture) repeatedSpec() gen.Spec {
	return gen.Spec{Capture: "app/fixture/testdata/" + c.path, Bytes: longSession.spec.Bytes}
}

// claudeCapture is the baseline of readerCaptures, which are captures of the same scenario in other CLIs.
var (
	claudeCapture = capture{
		"claude", "claude-code/2.1.358/simple/projects/-home-ana-shop/59b7b7ee-6ef4-4348-ba21-5e9f8ceae727.jsonl",
	}
	readerCaptures = []capture{
		{"gemini", "gemini-cli/0.72.0/simple/tmp/shop/chats/session-2027-01-08T16-37-68fe38c3.jsonl"},
		{"copilot", "copilot-cli/1.0.102/simple/session-state/1b9a3bca-f5d2-4588-a4d9-8a92fcd7c53f/events.jsonl"},
		{"opencode", "opencode/1.19.6/simple/export/ses_d09c898b8ffe3rt2rCTrKMb37J.json"},
		{"otel", "otel/ai-7.1.27/simple/traces.jsonl"},
	}
	// databaseCapture cannot be opened by the page.
	databaseCapture = capture{"opencode-db", "../../native/sessionstore/testdata/1.19.6-simple.db"}
)

// captures hold one log for each format of Codex and Claude Code.
var captures = []capture{
	{"codex", "codex/0.177.4/tool-edges/sessions/2027/01/02/" +
		"rollout-2027-01-02T13-11-25-01a2d686-c0c5-7112-a6f4-7adb5ecd291c.jsonl"},
	claudeCapture,
	{"codex-exec", "codex/0.177.4/tool-edges/exec-1.stdout.jsonl"},
	{"claude-stream", "claude-code/2.1.358/simple/stream.jsonl"},
	{"codex-hooks", "codex/0.177.4/tool-edges/hooks.jsonl"},
	{"claude-hooks", "claude-code/2.1.358/simple/hooks.jsonl"},
}

// buildCaptureScenarios returns one scenario per capture, repeated to 100 MB.
func buildCaptureScenarios(kind string, prepare func(*bench, gen.Spec) func() sample) (list []scenario) {
	for _, input := range captures {
		spec := input.repeatedSpec()
		list = append(
			list,
			scenario{
				name:    kind + "/" + input.name + "/capture",
				prepare: func(b *bench) func() sample { return prepare(b, spec) },
			},
		)
	}
	return list
}

// buildReaderScenarios returns one scenario per input, whose baseline is the same scenario on claudeCapture.
func buildReaderScenarios(kind string, prepare func(*bench, gen.Spec) func() sample, inputs ...capture) []scenario {
	var list []scenario
	for _, input := range inputs {
		prepareComparison := func(b *bench) func() sample {
			sampleClaude := prepare(b, claudeCapture.repeatedSpec())
			sampleInput := prepare(b, input.repeatedSpec())
			return func() sample {
				claudeDuration := sampleClaude().duration
				s := sampleInput()
				s.baseline = claudeDuration
				s.note = "the baseline is awv on 100 MB of Claude Code; the target is 1.5x"
				return s
			}
		}
		list = append(list, scenario{name: kind + "/" + input.name + "/versus-claude", prepare: prepareComparison})
	}
	return list
}

// buildInputScenarios returns one scenario per input and format.
func buildInputScenarios(kind string, prepare func(*bench, gen.Spec) func() sample, inputs ...logInput) []scenario {
	var list []scenario
	for _, in := range inputs {
		for _, format := range gen.Formats {
			spec := in.spec
			spec.Format = format
			list = append(list, scenario{
				name:    kind + "/" + string(format) + "/" + in.name,
				isHeavy: spec.Bytes >= 1000*gen.MB,
				prepare: func(b *bench) func() sample { return prepare(b, spec) },
			})
		}
	}
	return list
}
