package export

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// countOmissions returns what the copy lacks, including what the original lacked if it is a shared copy itself.
func (c *Copy) countOmissions() (run.Omissions, error) {
	original := c.draft.Run
	omissions := original.Omissions

	excludedCount := len(original.Agents) - len(c.Run.Agents)
	omissions.AgentCount += excludedCount
	if excludedCount > 0 {
		newlyMissingCount := max(c.Run.MissingAgentCount-original.UnloadedAgentCount(), 0)
		omissions.AgentReferenceCount = min(newlyMissingCount, omissions.AgentCount)
	}
	omissions.Outputs = omissions.Outputs || c.options.NoOutputs
	omissions.Thinking = omissions.Thinking || c.options.NoThinking && hasThinking(original)
	omissions.Terms = omissions.Terms || !c.options.NoRedact && slices.ContainsFunc(c.draft.Secrets(), isRedactedTerm)

	if !c.options.IncludeImages {
		// Reading the bodies counts the images. With redaction, ScanSecrets has already read them.
		if c.options.NoRedact {
			if err := c.draft.forEachBody(c.onProgress, func(run.EventID, run.Body) error { return nil }); err != nil {
				return omissions, err
			}
		}
		omissions.ImageCount += c.draft.ImageCount()
	}

	lineCount, fileCount := c.draft.logs.CountUnreadable(original)
	omissions.SkippedLineCount += lineCount
	omissions.IncompleteFileCount += fileCount
	return omissions, nil
}

func isRedactedTerm(secret *redact.Secret) bool { return secret.Kind == redact.Term && !secret.Keep }

func hasThinking(r *run.Run) bool {
	return slices.ContainsFunc(r.Agents, func(agent *run.Agent) bool {
		return slices.ContainsFunc(agent.Events, func(event run.Event) bool { return event.Kind == run.KindThinking })
	})
}
