package codex

import (
	"bytes"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	// planTagName is searched for in raw JSON, where the angle brackets may be escaped.
	planTagName    = "proposed_plan"
	planTag        = "<" + planTagName + ">"
	planClosingTag = "</" + planTagName + ">"
	heartbeatTag   = "<heartbeat>"
	importMarker   = "<EXTERNAL SESSION IMPORTED>"
)

// The values of Ref.Part for an answer that contains a plan.
const (
	partOutsidePlan = iota + 1
	partPlan
)

// readAnswer reads an assistant message.
func (t *thread) readAnswer(item jsonl.Value, source messageSource) {
	text := findFirstText(item)
	if text.HasPrefix(importMarker) {
		if t.findLastEvent(run.KindNotice) == nil {
			t.addNotice("Imported from another agent's session")
		}
		return
	}
	t.flushPendingPrompt()
	if !item.Get("phase").EqualsString("commentary") {
		t.turn.isAnswered = true
	}
	if bytes.Contains(findTextField(item).Raw(), []byte(planTagName)) {
		if outside, plan := splitPlan(joinTexts(item)); plan != "" {
			if outside != "" && t.claimPrimarySource(run.KindAnswer, source) {
				t.addAnswerPart(outside, partOutsidePlan)
			}
			t.addPlan(plan, partPlan, source)
			return
		}
	}
	if !text.HasPrefix(heartbeatTag) {
		t.addTextEvent(run.KindAnswer, source, item)
	} else if t.claimPrimarySource(run.KindAnswer, source) {
		t.addAnswerPart(decodeAnswer(item, 0), 0)
	}
}

// readPlan reads the event of a plan that the model proposed in Plan mode.
func (t *thread) readPlan(item jsonl.Value) {
	t.flushPendingPrompt()
	t.addPlan(format.ReadLine(item.Get("text")), 0, sourceEvent)
}

// addPlan adds plan unless the other source supplies plans. That may differ from the source that supplies answers.
func (t *thread) addPlan(plan string, part int32, source messageSource) {
	t.turn.isAnswered = true
	if t.planSource == 0 {
		t.planSource = source
	}
	if t.planSource == source {
		t.addAnswerPart(plan, part)
	}
}

func (t *thread) addAnswerPart(text string, part int32) {
	index := t.appendEvent(run.Event{Kind: run.KindAnswer, Title: textfmt.SingleLine(text)})
	t.Events[index].InputRef.Part = part
}

// splitPlan separates an answer's plan from the text around it. The opening tag counts only at the start of a line.
func splitPlan(text string) (outside, plan string) {
	before, afterTag, _ := strings.Cut("\n"+text, "\n"+planTag)
	plan, after, _ := strings.Cut(afterTag, planClosingTag)
	return strings.TrimSpace(before + "\n" + after), strings.TrimSpace(plan)
}

// decodeAnswer returns the given part of an assistant message, without its envelope.
func decodeAnswer(item jsonl.Value, part int32) string {
	text := joinTexts(item)
	switch part {
	case partOutsidePlan:
		outside, _ := splitPlan(text)
		return outside
	case partPlan:
		_, plan := splitPlan(text)
		return plan
	}
	if envelope, ok := cutElement(text); ok && strings.HasPrefix(text, heartbeatTag) {
		return strings.TrimSpace(envelope.findChildOrContent("message") + "\n\n" + envelope.remainder)
	}
	return text
}
