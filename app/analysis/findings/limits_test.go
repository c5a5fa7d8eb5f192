package findings_test

import (
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

func TestUsageLimit_IsWarningUntilAgentContinues(t *testing.T) {
	const reason = "You've hit your session limit"
	input := newInput(t, runtest.NewRoot().
		WithEvent(10, run.Event{Kind: run.KindError, Title: reason}).WithStatus(10, run.Failed, reason).
		Resume(7200, run.KindPrompt).Answer(7210))
	assertFindings(t, input, 9)
	assertFindings(t, input, 10,
		"failure agent_failed main failed: "+reason+" [usage limit]",
		"warning usage_limit Stopped by a usage limit: "+reason+" [usage limit]")
	assertFindings(t, input, 7210,
		"note usage_limit Stalled on a usage limit, for 2h 00m: "+reason+" []",
		"note agent_failed main failed, then went on: "+reason+" []")
}

func TestUsageLimit_IgnoresBriefRetriesAndOtherLimits(t *testing.T) {
	retry := run.Event{Kind: run.KindNotice, Title: "API error 429, retrying"}
	assertFindings(t, newInput(t, runtest.NewRoot().WithEvent(1, retry).Answer(5)), 5)
	assertFindings(t, newInput(t, runtest.NewRoot().WithEvent(1, retry).Answer(91)), 80,
		"warning usage_limit Stalled on a rate limit: API error 429, retrying [usage limit]")
	for _, event := range []run.Event{
		{Kind: run.KindError, Title: "Context limit reached"},
		{Kind: run.KindNotice, Title: "/rate-limit-options"},
		{Kind: run.KindAnswer, Title: "I added a rate limit"},
	} {
		assertFindings(t, newInput(t, runtest.NewRoot().WithEvent(1, event).Answer(900)), 900)
	}
}
