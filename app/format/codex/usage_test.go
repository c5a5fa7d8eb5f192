package codex_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/export/report"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/price"
)

func sumUsage(t *testing.T, files ...source.File) history.Spend {
	t.Helper()
	summaries := history.SummarizeTotals(fixture.Load(t, files...).BuildRuns(t.Context()))
	for i, summary := range summaries {
		summaries[i] = summary.WithPrices(price.Embedded().Price)
	}
	return history.SelectAll().SumSpend(summaries, history.ByProject)
}

func TestUsage_NullCountIsUnknown(t *testing.T) {
	const nullUsage = `{"input_tokens":null,"output_tokens":5}`
	for name, files := range map[string][]source.File{
		"stream": {
			newLinesFile(
				"a", `{"type":"thread.started","thread_id":"t"}`, `{"type":"turn.started"}`,
				`{"type":"turn.completed","usage":`+nullUsage+"}",
			),
		},
		"usage record": newLegacySession(`token_usage_record {"usage":`+nullUsage+"}", turnComplete),
		"token count": newLegacySession(
			newEvent("token_count", `"info":{"last_token_usage":`+nullUsage+`,"total_token_usage":`+nullUsage+"}"), turnComplete,
		),
	} {
		t.Run(name, func(t *testing.T) {
			logs := fixture.Load(t, files...)
			agent := report.NewAgent(logs.ListedRuns()[0].Agents[0])
			if agent.Tokens != nil || agent.Status != "complete" {
				t.Errorf("agent is %s with tokens %+v, expected complete with unknown tokens", agent.Status, agent.Tokens)
			}
			if problems := logs.Problems(); len(problems) != 1 || !strings.Contains(problems[0].Message, "input_tokens") {
				t.Errorf("problems are %v, expected one that names input_tokens", problems)
			}
		})
	}
}

func TestUsage_RecoversNullCountFromRunningTotal(t *testing.T) {
	nullCount := newEvent(
		"token_count", `"info":{"last_token_usage":{"input_tokens":null},"total_token_usage":{"input_tokens":25}}`,
	)
	actual := sumUsage(t, newLegacySession(newTokenCount(10, 10), nullCount)...).Total.Tokens.Input
	if actual != 25 {
		t.Errorf("input tokens are %d, expected 25", actual)
	}
}

func TestUsage_CountsSharedHistoryOfForksOnce(t *testing.T) {
	// newFork copies one request of 1000 tokens from the last of ancestorIDs and adds one of ownTokens.
	newFork := func(id string, second, ownTokens int, ancestorIDs ...string) source.File {
		records := []string{newHeader(id, `"forked_from_id":`+quoteJSON(ancestorIDs[0]))}
		for _, ancestorID := range ancestorIDs {
			records = append(records, "+"+newHeader(ancestorID))
		}
		records = append(
			records, "+"+newPrompt("Plan."), "+"+newTokenCount(1000, 1000), newPrompt("Try."),
			newTokenCount(ownTokens, 1000+ownTokens),
		)
		return newRolloutFile(id+".jsonl", second, records...)
	}
	for name, test := range map[string]struct {
		files    []source.File
		expected int64
	}{
		"three siblings": {
			files:    []source.File{newFork("c", 10, 200, "root"), newFork("b", 20, 400, "root"), newFork("a", 30, 50, "root")},
			expected: 1650,
		},
		"siblings with equal work": {
			files:    []source.File{newFork("a", 10, 200, "root"), newFork("b", 20, 200, "root")},
			expected: 1400,
		},
		"different parents": {
			files:    []source.File{newFork("a", 10, 200, "root"), newFork("b", 20, 400, "middle", "root")},
			expected: 1600,
		},
		"unrelated forks": {
			files:    []source.File{newFork("a", 10, 200, "root"), newFork("b", 20, 400, "other")},
			expected: 2600,
		},
		"loaded grandparent": {
			files: []source.File{
				newRolloutFile("root.jsonl", 0, newHeader("root"), newPrompt("Plan."), newTokenCount(1000, 1000)),
				newFork("b", 20, 400, "middle", "root"),
			},
			expected: 1400,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if actual := sumUsage(t, test.files...).Total.Tokens.Input; actual != test.expected {
				t.Errorf("input tokens are %d, expected %d", actual, test.expected)
			}
		})
	}
}

func TestUsage_MarksStreamThatMayBeAFork(t *testing.T) {
	var pricesDate price.Date
	spend := sumUsage(t, fixture.Files(t, "codex/*/fork-resume/exec-*")...)
	ids := report.NewUsage(spend, nil, pricesDate, nil).MayIncludeInheritedTokens
	if len(ids) != 1 || !strings.Contains(report.FormatUsageTable(spend, pricesDate), "inherited") {
		t.Errorf("marked runs are %q, expected only the fork, also in the table", ids)
	}
	withRollouts := slices.Concat(
		fixture.Files(t, "codex/*/fork-resume/exec-*"), fixture.Files(t, "codex/*/fork-resume/sessions"),
	)
	if ids := sumUsage(t, withRollouts...).MayIncludeInheritedTokens; len(ids) != 0 {
		t.Errorf("marked runs are %q, expected none beside their rollouts", ids)
	}
}
