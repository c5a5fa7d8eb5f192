package check_test

import (
	"encoding/xml"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/export/check"
	"github.com/agentic-workflow-viewer/awv/app/export/exporttest"
	"github.com/agentic-workflow-viewer/awv/app/export/redact/redacttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

var writers = map[string]func(io.Writer, check.Result) error{
	"text": check.WriteText, "github": check.WriteGitHub, "junit": check.WriteJUnit,
}

func evaluateFiles(t *testing.T, options check.Options, files ...source.File) check.Result {
	t.Helper()
	result, err := check.Evaluate(t.Context(), fixture.Load(t, files...), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func formatResult(t *testing.T, format string, result check.Result) string {
	t.Helper()
	var output strings.Builder
	if err := writers[format](&output, result); err != nil {
		t.Fatal(err)
	}
	return output.String()
}

func TestEvaluate_FailsOnEveryFailedAgent(t *testing.T) {
	failedRunCount := 0
	for _, name := range fixture.ListCases(t, "*/*/*") {
		for _, result := range evaluateFiles(t, check.Options{}, fixture.Files(t, name)...).Runs {
			hasFailed := func(agent *run.Agent) bool { return agent.Status() == run.Failed }
			if !slices.ContainsFunc(result.Run.Agents, hasFailed) {
				continue
			}
			failedRunCount++
			if result.HasPassed() {
				t.Errorf("%s: run %s has a failed agent and passed", name, result.Run.ID)
			}
		}
	}
	if failedRunCount == 0 {
		t.Error("no fixture has a failed agent")
	}
}

func TestEvaluate_FailsOnWarningsOnlyIfAsked(t *testing.T) {
	files := fixture.Files(t, "codex/0.177.4/killed/sessions")
	if !evaluateFiles(t, check.Options{FailOn: findings.Failure}, files...).HasPassed() {
		t.Error("an unfinished run failed with FailOn = Failure")
	}
	if evaluateFiles(t, check.Options{FailOn: findings.Warning}, files...).HasPassed() {
		t.Error("an unfinished run passed with FailOn = Warning")
	}
}

func TestEvaluate_Budget(t *testing.T) {
	simple := fixture.Files(t, "claude-code/2.1.358/simple/projects")
	twoRuns := slices.Concat(simple, fixture.Files(t, "codex/0.177.4/killed/sessions"))
	simpleLog := fixture.Read(t, fixture.ListCases(t, "claude-code/2.1.358/simple/projects/*/*.jsonl")[0])
	unpricedLog := regexp.MustCompile(`"model":"[^"]*"`).ReplaceAll(simpleLog, []byte(`"model":"local-model"`))
	unreadableLog := source.FromBytes("other.jsonl", simpleLog)
	unreadableLog.Open = func() (source.Content, error) { return nil, fs.ErrPermission }
	notes := source.FromBytes("notes.txt", []byte("Not a log"))
	for _, test := range []struct {
		files           []source.File
		maxCostUSD      float64
		expectedPass    bool
		expectedMessage string
	}{
		{simple, 0.35, true, "The cost of $0.33 is within the budget of $0.35"},
		{append(slices.Clip(simple), notes), 0.35, true, "within the budget"},
		{append(slices.Clip(simple), unreadableLog), 0.35, false, "a file could not be read to its end"},
		{simple, 0, false, "The cost of $0.33 is over the budget of $0.00"},
		{simple, 0.001, false, "over the budget of $0.001"},
		{twoRuns, 0.35, false, "The cost of $0.40 is over the budget of $0.35"},
		{[]source.File{source.FromBytes("log.jsonl", unpricedLog)}, 100, false, "requests to local-model"},
		{fixture.Files(t, "visualizer/1/live-nested-failure"), 100, false, "no token counts in 1 run"},
		{fixture.Files(t, "claude-code/2.1.358/subagents/projects/*/*.jsonl"), 100, false, "agents without logs in 1 run"},
	} {
		result := evaluateFiles(t, check.Options{MaxCostUSD: &test.maxCostUSD}, test.files...)
		if result.HasPassed() != test.expectedPass || !strings.Contains(result.Budget.Message, test.expectedMessage) {
			t.Errorf("budget = %+v, expected pass %v and %q", result.Budget, test.expectedPass, test.expectedMessage)
		}
	}
}

func TestWriters_Golden(t *testing.T) {
	tornLog := source.FromBytes("torn.jsonl", []byte(`{"event_type":"agent_output"}`+"\n"+`{"torn`))
	files := append(fixture.Files(t, "codex/0.177.4/team-v2/sessions"), tornLog)
	result := evaluateFiles(t, check.Options{MaxCostUSD: new(0.25)}, files...)
	for format := range writers {
		fixture.AssertGolden(t, format, formatResult(t, format, result))
	}
}

func evaluateRunWithText(t *testing.T, text string, options check.Options) check.Result {
	t.Helper()
	file := exporttest.NewFile(t, func(string) string { return text })
	options.MaxCostUSD = new(1.0)
	result := evaluateFiles(t, options, source.FromBytes("run.awv", file), source.FromBytes(text, []byte("notes")))
	if len(result.Runs[0].Findings) == 0 || len(result.Problems) == 0 {
		t.Fatalf("result = %+v, expected findings and problems", result)
	}
	return result
}

func TestWriters_RedactSecretsAndTerms(t *testing.T) {
	secret := "ghp_" + redacttest.Random("check", 36)
	result := evaluateRunWithText(t, "nightjar "+secret, check.Options{RedactedTerms: []string{"nightjar"}})
	for format := range writers {
		output := formatResult(t, format, result)
		if strings.Contains(output, secret[4:16]) || strings.Contains(output, "nightjar") {
			t.Errorf("%s output contains the secret or the term:\n%s", format, output)
		}
	}
}

func TestWriters_EscapeLogText(t *testing.T) {
	const logText = "::stop-commands::x\n::error::y ##[error]z 1%0A, ]]> <&\x1b[2J\x00\uFFFE"
	result := evaluateRunWithText(t, logText, check.Options{})
	annotation := regexp.MustCompile(`^::(error|warning|notice) title=[^:,]*::`)
	for format := range writers {
		output := formatResult(t, format, result)
		if strings.ContainsAny(output, "\x1b\x00\r") || strings.Contains(output, "##[") {
			t.Errorf("%s output contains a control character or a command:\n%q", format, output)
		}
		for line := range strings.Lines(output) {
			isOwnAnnotation := format == "github" && annotation.MatchString(line) && !strings.Contains(line, "1%0A")
			if strings.HasPrefix(strings.TrimSpace(line), "::") && !isOwnAnnotation {
				t.Errorf("%s output has the command %q", format, line)
			}
		}
	}
	var report struct {
		FailureCount int        `xml:"failures,attr"`
		Failures     []struct{} `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(formatResult(t, "junit", result)), &report); err != nil {
		t.Fatal(err)
	}
	if report.FailureCount == 0 || report.FailureCount != len(report.Failures) {
		t.Errorf("failures attribute = %d with %d failure elements", report.FailureCount, len(report.Failures))
	}
}
