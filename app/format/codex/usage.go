package codex

import (
	"cmp"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// usageState ensures that the tokens of each response are counted once.
type usageState struct {
	// model and serviceTier are the current settings.
	model, serviceTier string
	// hasUsageRecords is set by the first token_usage_record. Later token_count events only repeat those records.
	hasUsageRecords bool
	// runningTotal is the total of the latest token_count event, including inherited tokens.
	runningTotal   run.Tokens
	isTotalInvalid bool
}

// subtractTokens returns total minus previous. isMonotonic is false if any count has decreased.
func subtractTokens(total, previous run.Tokens) (delta run.Tokens, isMonotonic bool) {
	delta = run.Tokens{
		Input:      total.Input - previous.Input,
		CacheRead:  total.CacheRead - previous.CacheRead,
		CacheWrite: total.CacheWrite - previous.CacheWrite,
		Output:     total.Output - previous.Output,
	}
	return delta, min(delta.Input, delta.CacheRead, delta.CacheWrite, delta.Output) >= 0
}

func (t *thread) readSettings(settings jsonl.Value) {
	t.model = cmp.Or(t.interner.Intern(settings.Get("model")), t.model)
	t.Model = t.model
	if t.Cwd == "" {
		t.Cwd = settings.GetFirst("cwd", "workdir").Head(format.MaxPathSize)
	}
	// A turn_context record omits the tier that the thread settings specified.
	if tier := settings.Get("service_tier"); tier.Exists() || settings.Get("model_provider_id").Exists() {
		t.serviceTier = t.interner.Intern(tier)
	}
}

func (t *thread) addRequest(model string, tokens run.Tokens, isAggregate bool) {
	if tokens.Total() > 0 {
		t.AddRequest(run.Request{
			Time:        t.recordTime,
			Model:       cmp.Or(model, t.model),
			Tokens:      tokens,
			IsAggregate: isAggregate,
			Priority:    t.serviceTier == "priority" || t.serviceTier == "fast",
			Flex:        t.serviceTier == "flex",
			Ultrafast:   t.serviceTier == "ultrafast",
		})
	}
}

// addUsage adds no request for an invalid usage, so that its tokens are unknown rather than 0.
func (t *thread) addUsage(model string, usage jsonl.Value, isAggregate bool) error {
	if err := codextool.ValidateUsage(usage); err != nil {
		return err
	}
	t.addRequest(model, codextool.ReadTokens(usage), isAggregate)
	return nil
}

func (t *thread) readUsageRecord(record jsonl.Value) error {
	ownerID := record.Get("thread_id")
	isInherited := t.forkedFromID != "" && ownerID.Exists() && !ownerID.EqualsString(t.ID)
	if isInherited {
		return nil
	}
	if err := t.addUsage(t.interner.Intern(record.Get("model")), record.Get("usage"), false); err != nil {
		return err
	}
	t.hasUsageRecords = true
	return nil
}

func (t *thread) readTokenCount(event jsonl.Value) error {
	info := event.Get("info")
	if t.hasUsageRecords {
		return nil
	}
	if !info.Exists() {
		// The oldest streams put one response's token counts in the event itself.
		return t.addUsage("", event, false)
	}
	lastUsage := info.Get("last_token_usage")
	total := info.Get("total_token_usage")
	previousTotal := t.runningTotal
	t.runningTotal = codextool.ReadTokens(total)
	if total.Exists() && t.runningTotal == previousTotal && t.runningTotal != (run.Tokens{}) {
		return nil
	}
	totalErr := codextool.ValidateUsage(total)
	isGrowthKnown := total.Exists() && totalErr == nil && !t.isTotalInvalid
	t.isTotalInvalid = totalErr != nil
	growth, isMonotonic := subtractTokens(t.runningTotal, previousTotal)
	switch {
	case isGrowthKnown && t.runningTotal == previousTotal:
		return nil
	case lastUsage.Exists() && codextool.ValidateUsage(lastUsage) == nil:
		return t.addUsage("", lastUsage, false)
	case isGrowthKnown && isMonotonic:
		t.addRequest("", growth, true)
		return nil
	}
	return cmp.Or(codextool.ValidateUsage(lastUsage), totalErr)
}
