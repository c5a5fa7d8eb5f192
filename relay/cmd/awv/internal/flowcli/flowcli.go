// Package flowcli runs a workflow in a terminal, for `awv run`.
package flowcli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/runner"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// Session is one invocation of the command.
type Session struct {
	Runner *runner.Runner
	// RecordPath returns the path of the record of runID.
	RecordPath func(runID string) string
	// UseMock forces the mock model.
	UseMock bool
	// Decisions are applied to the first approvals. Later decisions are read from Terminal, if it is not nil.
	Decisions []flow.Decision
	Terminal  io.Reader
	// Stdout receives the replies, unless Quiet is true.
	Stdout  io.Writer
	IsQuiet bool
	// Stderr receives approval prompts, errors and the summary.
	Stderr io.Writer

	graph *flow.IndexedGraph
	// inputLines receives the lines of Terminal, so that a blocking read can be cancelled.
	inputLines chan string
}

// Run executes file until the run ends or no decision is available. If it returns an error, the record may be nil.
func (s *Session) Run(ctx context.Context, file flow.File) (*flow.Record, error) {
	s.graph = flow.NewIndexedGraph(&file.Graph)
	job, err := s.createJob(ctx, file)
	if err != nil {
		return nil, err
	}
	if job.Record.Mock && !s.UseMock {
		s.printNote("The replies of this run are the mock's. A new run with OPENAI_API_KEY set asks a real model.")
	}
	for {
		record := job.Record
		if err := job.Run(s.printEntry); err != nil {
			return record, err
		}
		decision, hasDecision := s.readDecision(ctx, record)
		if !hasDecision {
			s.printSummary(record)
			return record, nil
		}
		job, err = s.Runner.Resume(ctx, record.RunID, record.PendingApproval(), decision)
		if err != nil {
			return record, err
		}
	}
}

func (s *Session) createJob(ctx context.Context, file flow.File) (*runner.Job, error) {
	isResumable := file.Record != nil && (file.Record.Status == flow.Paused || file.Record.Status == flow.Running)
	if !isResumable {
		return s.Runner.Start(ctx, file.Graph, s.UseMock)
	}
	return s.Runner.ImportRecord(ctx, file.Record, s.UseMock)
}

func (s *Session) printEntry(entry flow.Entry) {
	name := s.graph.NodeName(entry.NodeID)
	switch entry.Type {
	case flow.Response:
		s.printOutput(name + ":\n" + indentLines(entry.Content))
	case flow.LogicCheck, flow.InputReceived:
		s.printOutput(entry.Content)
	case flow.SubAgentEnd:
		s.printOutput(entry.SubAgentCall().Name + ", for " + name + ":\n" + indentLines(entry.Text()))
	case flow.SubAgentError:
		s.printNote(entry.SubAgentCall().Name + " failed: " + entry.Text())
	case flow.ModelError:
		s.printNote(fmt.Sprintf("%s (%s) failed: %s", name, entry.NodeID, entry.Content))
	case flow.Error, flow.Warn:
		s.printNote(entry.Content)
	}
}

func indentLines(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }

func (s *Session) printOutput(text string) {
	if !s.IsQuiet {
		printLines(s.Stdout, text)
	}
}

func (s *Session) printNote(text string) { printLines(s.Stderr, text) }

// printLines writes text with terminal control characters sanitized.
// It ignores write errors, so that a closed pipe does not stop the run.
func printLines(w io.Writer, text string) {
	var output strings.Builder
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\t", "    "), "\n") {
		output.WriteString(strings.TrimRight(textfmt.Sanitize(line), " ") + "\n")
	}
	_, _ = io.WriteString(w, output.String())
}

func (s *Session) findQuestion(record *flow.Record) string {
	question := ""
	if node := s.graph.Node(record.Step(record.PendingApproval()).NodeID); node != nil {
		question = node.Data.Question
	}
	return cmp.Or(question, flow.DefaultQuestion)
}

func (s *Session) readDecision(ctx context.Context, record *flow.Record) (flow.Decision, bool) {
	switch {
	case record.PendingApproval() == 0:
		return flow.Decision{}, false
	case len(s.Decisions) > 0:
		decision := s.Decisions[0]
		s.Decisions = s.Decisions[1:]
		return decision, true
	case s.Terminal == nil:
		return flow.Decision{}, false
	}
	s.printNote(s.findQuestion(record) + "\n" + indentLines(flow.NewTrace(record).Input(record.PendingApproval())))
	for {
		_, _ = io.WriteString(s.Stderr, "Type approve or reject, then a note if you like (Ctrl+C leaves the run paused): ")
		line, ok := s.readLine(ctx)
		if !ok {
			s.printNote("")
			return flow.Decision{}, false
		}
		firstWord, note, _ := strings.Cut(strings.TrimSpace(line), " ")
		if decision, err := flow.ParseDecision(strings.TrimRight(firstWord, ":,.")); err == nil {
			decision.Note = note
			return decision, true
		}
	}
}

func (s *Session) readLine(ctx context.Context) (string, bool) {
	if s.inputLines == nil {
		s.inputLines = make(chan string)
		go func() {
			defer close(s.inputLines)
			scanner := bufio.NewScanner(s.Terminal)
			for scanner.Scan() {
				s.inputLines <- scanner.Text()
			}
		}()
	}
	select {
	case line, ok := <-s.inputLines:
		return line, ok
	case <-ctx.Done():
		return "", false
	}
}

func (s *Session) printSummary(record *flow.Record) {
	usage := record.Usage()
	s.printNote(textfmt.Join(
		fmt.Sprintf("Run %s %s", record.RunID, record.Status),
		textfmt.Count(len(record.Steps), "step"),
		runfmt.Tokens(usage),
		runfmt.Cost(usage)))
	s.printNote("Record: " + s.RecordPath(record.RunID))
	if record.PendingApproval() != 0 {
		s.printNote("It asks: " + s.findQuestion(record) +
			"\nTo go on, give the record to awv run with --decide approve or --decide reject.")
	}
	if record.Status == flow.Completed && len(s.Decisions) > 0 {
		s.printNote(textfmt.Count(len(s.Decisions), "decision") + " of --decide went unused.")
	}
}
