package markdown

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/analysis/findings"
	"github.com/agentic-workflow-viewer/awv/app/analysis/notes"
	"github.com/agentic-workflow-viewer/awv/app/analysis/timing"
	"github.com/agentic-workflow-viewer/awv/app/analysis/turns"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/view/transcript"
)

// Transcript selects the content of [WriteTranscript].
type Transcript struct {
	// Logs must have built Run.
	Logs *loader.Loader
	Run  *run.Run
	// Agent is the only agent to write, or nil for all.
	Agent  *run.Agent
	Detail transcript.Detail
	Now    run.Time
}

// WriteTranscript passes the transcript to writeBlock, in pieces that are complete Markdown blocks without
// a final newline. The text is not redacted. It stops at the first error of writeBlock.
func WriteTranscript(ctx context.Context, t Transcript, writeBlock func(block string) error) error {
	input := findings.ReadInput(ctx, t.Logs, t.Run)
	snapshot := t.Run.FinalSnapshot(t.Now)
	writeBlocks := func(blocks ...string) error {
		for _, block := range blocks {
			if block == "" {
				continue
			}
			if err := writeBlock(block); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	if err := writeBlocks(formatTranscriptHeader(snapshot)...); err != nil {
		return err
	}
	agents := []*run.Agent{t.Agent}
	if t.Agent == nil {
		agents = t.Run.Agents
		if err := writeBlocks(formatFindingList(findings.Find(ctx, input, t.Now))...); err != nil {
			return err
		}
	}
	source := transcript.Source{Run: t.Run, Turns: turns.Build(t.Run), Failures: input.Failures}
	source.Notes = notes.NewIndex(t.Run, nil)
	for _, agent := range agents {
		source.Agent = agent
		if err := writeBlocks(formatAgentHeader(snapshot, agent)...); err != nil {
			return err
		}
		model := transcript.NewModel(source, t.Detail)
		for rowIndex := range model.RowCountAt(run.Forever) {
			if err := writeBlocks(t.formatRow(model, model.Row(rowIndex))...); err != nil {
				return err
			}
		}
	}
	return nil
}

func formatTranscriptHeader(snapshot run.Snapshot) []string {
	r := snapshot.Run
	blocks := []string{
		"# " + formatText(textfmt.SingleLine(cmp.Or(r.Title, r.ID))),
		textfmt.Join("Run "+formatCodeSpan(r.ID), formatText(r.Format), formatCodeSpan(r.Cwd), formatCodeSpan(r.Branch)),
		formatText(runfmt.Summary(r, snapshot.Totals(), timing.FormatRunDuration(r))),
	}
	return append(blocks, runfmt.MissingLogNotices(r)...)
}

func formatFindingList(runFindings []findings.Finding) []string {
	if len(runFindings) == 0 {
		return nil
	}
	var list strings.Builder
	writeRows(&list, runFindings, maxFindings, "finding", formatFinding)
	return []string{"## Findings", strings.TrimSpace(list.String())}
}

func formatAgentHeader(snapshot run.Snapshot, agent *run.Agent) []string {
	state := snapshot.State(agent)
	var parent, phase string
	if agent.Parent != nil {
		parent = "started by " + formatLabel(agent.Parent)
	}
	if agent.Phase != "" {
		phase = "phase " + agent.Phase
	}
	summary := textfmt.Join(string(state.Status), state.Reason, parent, phase, state.Model,
		runfmt.Elapsed(agent, state), runfmt.Calls(state.CallCount, state.ErrorCount), runfmt.Cost(state.Usage))
	return []string{
		"## " + formatText(textfmt.SingleLine(agent.Label)),
		textfmt.Join("Agent "+formatCodeSpan(agent.ID), formatText(summary)),
	}
}

func (t Transcript) formatRow(model *transcript.Model, row transcript.Row) []string {
	source := model.Source()
	switch row.Kind {
	case transcript.RowTurn:
		if len(source.Turns) == 1 {
			return nil
		}
		return []string{fmt.Sprintf("### Turn %d", row.TurnIndex+1)}
	case transcript.RowGroup:
		summary := model.SummarizeGroup(row, run.Forever)
		for i := row.Start; i < row.End; i++ {
			if source.Agent.Events[i].Kind == run.KindCall {
				return []string{textfmt.Join("- "+formatText(summary.Text), formatCodeSpan(summary.Detail))}
			}
		}
		// A group without calls holds only thinking.
		return nil
	}
	event := eventBlocks{
		Event:       &source.Agent.Events[row.Start],
		cwd:         t.Run.Cwd,
		isComplete:  t.Detail == transcript.DetailAll,
		isAbandoned: t.Run.FinalSnapshot(t.Now).State(source.Agent).Status.HasEnded(),
	}
	if peer := t.Run.Peer(source.Agent.EventID(row.Start)); peer != nil {
		event.peerLabel = formatLabel(peer)
	}
	body, err := t.Logs.ReadBody(event.Event)
	blocks := event.format(body)
	if err != nil {
		blocks = append(blocks, "The content could not be read: "+formatText(err.Error()))
	}
	start, end := source.Notes.FindRange(source.Agent.EventID(row.Start))
	for _, entry := range source.Notes.Entries()[start:end] {
		blocks = append(blocks, "**Note**", formatProse(entry.Text))
	}
	return blocks
}
