package share

import (
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/export"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// runSettings are the user's export settings for one run. They persist when the dialog is closed.
type runSettings struct {
	options export.Options
	// terms are the additional strings to redact.
	terms []string
	// pendingTerm is the text of the field in which a term is entered.
	pendingTerm string
}

// toggleOption inverts the option of the checkbox with the given id.
func (s *runSettings) toggleOption(checkboxID string) {
	switch checkboxID {
	case redactID:
		s.options.NoRedact = !s.options.NoRedact
	case thinkingID:
		s.options.NoThinking = !s.options.NoThinking
	case outputsID:
		s.options.NoOutputs = !s.options.NoOutputs
	case imagesID:
		s.options.IncludeImages = !s.options.IncludeImages
	}
}

func (s *runSettings) toggleAgent(agentID string) {
	options := &s.options
	if index := slices.Index(options.ExcludedAgentIDs, agentID); index >= 0 {
		options.ExcludedAgentIDs = slices.Delete(options.ExcludedAgentIDs, index, index+1)
	} else {
		options.ExcludedAgentIDs = append(options.ExcludedAgentIDs, agentID)
	}
}

// isExcluded reports whether agent, which may be nil, or one of its ancestors is excluded.
func (s *runSettings) isExcluded(agent *run.Agent) bool {
	return agent != nil && (slices.Contains(s.options.ExcludedAgentIDs, agent.ID) || s.isExcluded(agent.Parent))
}
