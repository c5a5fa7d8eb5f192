package codex

import (
	"cmp"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/codex/codextool"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// startReportedCall adds the event of an operation whose start a stream reports.
func (t *thread) startReportedCall(report codextool.Report) {
	if _, isPending := t.pendingCalls[string(report.CallID().Bytes())]; !isPending && t.Format == StreamFormat {
		event := run.Event{CallID: format.ReadLine(report.CallID())}
		report.DescribeCall(&event)
		t.setPendingCall(event.CallID, pendingCall{eventIndex: t.appendEvent(event)})
	}
}

// readReport applies report to its pending call, to its operation in a script, or else to a new event.
func (t *thread) readReport(report codextool.Report, source messageSource, startTime run.Time) {
	t.hasCommandReports = t.hasCommandReports || report.IsCommand()
	callID := report.CallID()
	if call, ok := t.pendingCalls[string(callID.Bytes())]; ok {
		t.applyReportToPendingCall(call, report)
		return
	}
	reported := run.Event{CallID: format.ReadLine(callID)}
	mayBeRedundant := !report.HasFullResult() && !strings.HasPrefix(reported.CallID, scriptReportPrefix)
	if mayBeRedundant && t.findRecentCall(callID) >= 0 {
		return
	}
	report.DescribeCall(&reported)
	key := newReportKey(report)
	eventIndex := t.findReportedEvent(report, &reported, key, startTime, source)
	if eventIndex < 0 {
		if report.IsHosted() && !t.claimPrimarySource(run.KindCall, source) {
			return
		}
		reported.MayFollowRequest = strings.HasPrefix(reported.CallID, scriptReportPrefix)
		eventIndex = t.appendEvent(reported)
		t.Events[eventIndex].Time = cmp.Or(startTime, t.recordTime)
		if t.Format == RolloutFormat {
			early := earlyReport{eventIndex: eventIndex, reportKey: key}
			t.earlyResults.reports = appendBounded(t.earlyResults.reports, early)
		}
	}
	t.applyReport(eventIndex, report)
	// A command's report has the working directory, which the call may omit.
	if event := &t.Events[eventIndex]; event.ArgumentsHash == 0 || report.IsCommand() && report.Get("cwd").Exists() {
		event.ArgumentsHash = reported.ArgumentsHash
	}
	if key.processID != "" {
		t.addProcess(process{eventIndex: eventIndex, id: key.processID, hasExited: true, isReported: true})
	}
	if reported.Tool == codextool.ImageGenerationTool {
		t.turn.isAnswered = true
	}
}

func (t *thread) applyReportToPendingCall(call pendingCall, report codextool.Report) {
	switch {
	case t.Format == StreamFormat:
		// A stream has no output records, so the report completes the call.
		delete(t.pendingCalls, string(report.CallID().Bytes()))
		t.applyReport(call.eventIndex, report)
	case report.HasFullResult():
		call.isReported = true
		t.setPendingCall(t.Events[call.eventIndex].CallID, call)
		t.applyReport(call.eventIndex, report)
	}
}

func (t *thread) applyReport(eventIndex int, report codextool.Report) {
	event := &t.Events[eventIndex]
	wasStopped := event.Outcome == run.OutcomeAborted || t.Status().HasEnded()
	report.ApplyResult(event)
	if wasStopped {
		abortIfKilled(event)
	}
	if files := codextool.ListChangedFiles(report.Get("changes")); len(files) > 0 {
		if event.Action == run.ActionEdit && event.Title != "" {
			// The title has the paths from the patch, which are relative and shorter.
			event.Files = files
		} else {
			toolcall.SetFiles(event, files)
		}
		event.Action = run.ActionEdit
	}
	event.End = t.recordTime
	if event.InputRef != t.recordRef {
		event.OutputRef = t.recordRef
	}
}

func abortIfKilled(event *run.Event) {
	if rest, ok := strings.CutPrefix(event.Result, killedResult); ok && (rest == "" || rest[0] == ':') {
		event.Outcome = run.OutcomeAborted
		event.Result = "Stopped"
	}
}
