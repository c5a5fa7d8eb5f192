package loader_test

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// reportAgents returns the report of every agent, and checks that every body can be read.
func reportAgents(t *testing.T, loaded *loader.Loader) []report.Agent {
	t.Helper()
	var reports []report.Agent
	for _, r := range loaded.ListedRuns() {
		for _, agent := range r.Agents {
			reports = append(reports, report.NewAgent(agent))
			for i := range agent.Events {
				if _, err := loaded.ReadBody(&agent.Events[i]); err != nil {
					t.Fatal(err)
				}
			}
		}
	}
	return reports
}

// buildVariants returns copies of the log original that must load as the same run, by name.
func buildVariants(t *testing.T, original []byte) map[string][]byte {
	encoder := fileEncoder{t}
	replaceNewlines := func(replacement string) []byte {
		return bytes.ReplaceAll(original, []byte("\n"), []byte(replacement))
	}
	numericField := regexp.MustCompile(`("(?:exit_code|\w+_tokens)": ?)(\d+)`)
	return map[string][]byte{
		"gzip":                        encoder.toGzip(original),
		"gzip in two members":         append(encoder.toGzip(original[:999]), encoder.toGzip(original[999:])...),
		"zstd":                        encoder.toZstd(original),
		"zip":                         encoder.toZip(original),
		"zip in zip":                  encoder.toZip(encoder.toZip(encoder.toZstd(original))),
		"tar.gz":                      encoder.toGzip(encoder.toTar(original)),
		"BOM and CRLF":                append([]byte("\uFEFF"), replaceNewlines("\r\n")...),
		"UTF-16":                      encoder.toUTF16(replaceNewlines("\r\n")),
		"blank lines":                 replaceNewlines("\n\n  \n"),
		"indented JSON":               encoder.toIndentedJSON(original),
		"no final newline":            bytes.TrimSpace(original),
		"other output":                append([]byte("$ run it\n"), replaceNewlines("\n[warn] slow {disk}\n")...),
		"indented after other output": replaceNewlines("\nnpm warn\n  "),
		"numbers as strings":          numericField.ReplaceAll(original, []byte(`$1"$2"`)),
	}
}

func TestLoad_ReadsEncodedFileLikeOriginal(t *testing.T) {
	for _, pattern := range []string{
		"codex/*/simple/sessions/*/*/*/*",
		"codex/*/simple/exec-1.stdout.jsonl",
		"codex/*/simple/hooks.jsonl",
		"claude-code/*/simple/projects/*/*.jsonl",
		"claude-code/*/subagents/stream.jsonl",
		"visualizer/*/*/offline-capture.jsonl",
	} {
		original := fixture.Read(t, fixture.ListCases(t, pattern)[0])
		expected := reportAgents(t, fixture.Load(t, source.FromBytes("log", original)))
		for name, variant := range buildVariants(t, original) {
			loaded := fixture.Load(t, source.FromBytes("renamed.txt", variant), source.FromBytes("duplicate", variant))
			if diff := cmp.Diff(expected, reportAgents(t, loaded)); diff != "" || len(expected) == 0 {
				t.Errorf("%s, %s (-original +variant):\n%s", pattern, name, diff)
			}
			if problems := loaded.Problems(); len(problems) > 0 && !strings.Contains(name, "other output") {
				t.Errorf("%s, %s: problems = %v, expected none", pattern, name, problems)
			}
		}
	}
}

func TestLoad_ReportsInvalidFileAndReadsOthers(t *testing.T) {
	encoder := fileEncoder{t}
	validLog := fixture.Read(t, fixture.ListCases(t, "codex/*/simple/sessions/*/*/*/*")[0])
	nestedGzip := validLog
	for range 7 {
		nestedGzip = encoder.toGzip(nestedGzip)
	}
	for expectedMessage, invalidFile := range map[string][]byte{
		"the file is empty":     {},
		"not a log":             []byte(`{"name": "shop"}`),
		"archive is damaged":    encoder.toZip(validLog)[:500],
		"more than 5 layers":    nestedGzip,
		"limit of 1,000 levels": []byte(strings.Repeat(`{"a":`, 5000)),
		"truncated":             encoder.toGzip(validLog)[:2000],
	} {
		loaded := fixture.Load(t, source.FromBytes("invalid", invalidFile), source.FromBytes("valid", validLog))
		isReported := slices.ContainsFunc(loaded.Problems(), func(problem loader.Problem) bool {
			return problem.File == "invalid" && strings.Contains(problem.Message, expectedMessage)
		})
		if runs := loaded.ListedRuns(); !isReported || len(runs) != 1 || runs[0].FinalTotals().CallCount != 5 {
			t.Errorf("problems = %v with %d runs, expected %q with the valid run", loaded.Problems(), len(runs), expectedMessage)
		}
	}
}

func TestLoad_RejectsDecompressionBomb(t *testing.T) {
	const expectedMessage = "more records than the limit"
	bomb := bytes.Repeat(fileEncoder{t}.toGzip(bytes.Repeat([]byte("{}\n"), 100_000)), 1000)
	problems := fixture.Load(t, source.FromBytes("bomb", bomb)).Problems()
	if len(problems) != 1 || !strings.Contains(problems[0].Message, expectedMessage) {
		t.Errorf("problems = %v, expected one with %q", problems, expectedMessage)
	}
}
