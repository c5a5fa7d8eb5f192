package tui

import (
	"path"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/tui/icon"
	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
	"github.com/agentic-workflow-viewer/awv/app/viewer"
)

const (
	// Findings take time in proportion to the whole run, so they follow a write by minFindingsDelay plus
	// findingsDelayFactor times that time. The transcripts do not wait for them.
	minFindingsDelay    = 50 * time.Millisecond
	findingsDelayFactor = 20

	maxFindingHeight = 4
)

// findingList is the sidebar's list of findings, followed by whatever could not be read.
type findingList struct {
	workspace *viewer.Workspace
	scheduler *scheduler
	entries   []findingEntry

	// run is the build that entries describe, and updateDuration the time that its first update took.
	run            *run.Run
	updateDuration time.Duration
	// dueTime is when entries may be updated for a newer build. It is zero while there is none.
	dueTime time.Time
}

type findingEntry struct {
	icon    styled.Line
	message string
	target  target
}

func (l *findingList) update(r *run.Run) {
	now := l.scheduler.Now()
	isNewBuild := l.run != nil && l.run != r
	if isNewBuild && l.dueTime.IsZero() {
		delay := minFindingsDelay + findingsDelayFactor*l.updateDuration
		l.dueTime = now.Add(delay)
		l.scheduler.AfterDelay(delay, l.scheduler.RequestFrame)
	}
	if now.Before(l.dueTime) {
		return
	}
	l.entries = l.listEntries(r)
	if isNewBuild {
		l.updateDuration = l.scheduler.Now().Sub(now)
	}
	l.run = r
	l.dueTime = time.Time{}
}

func (l *findingList) listEntries(r *run.Run) []findingEntry {
	var entries []findingEntry
	for _, finding := range l.workspace.RunView().Findings() {
		firstOccurrence := newEventTarget(r, finding.Occurrences[0])
		entries = append(entries, findingEntry{icon.Severity(finding.Severity), finding.Message(), firstOccurrence})
	}
	notices := runfmt.MissingLogNotices(r)
	for _, problem := range l.workspace.Problems() {
		problem.File = path.Base(problem.File)
		notices = append(notices, problem.String())
	}
	for _, notice := range notices {
		entries = append(entries, findingEntry{icon: styled.Warning.Text("!"), message: notice})
	}
	return entries
}

func (l *findingList) render(r *run.Run, area size) section {
	l.update(r)
	var result section
	if len(l.entries) == 0 || area.height < 2 {
		return result
	}
	shownCount := min(len(l.entries), area.height-1)
	note := textfmt.Number(len(l.entries))
	if shownCount < len(l.entries) {
		note = textfmt.Number(shownCount) + " of " + note
	}
	result.add(target{}, renderCaption("Findings", note, area.width))
	for i, entry := range l.entries[:shownCount] {
		height := min((area.height-len(result.lines))/(shownCount-i), maxFindingHeight)
		lines := wrapClipped(styled.Plain.Text(entry.message), size{area.width - 2, height})
		result.add(entry.target, styled.Indent(styled.Concat(entry.icon, styled.Spaces(1)), lines)...)
	}
	return result
}
