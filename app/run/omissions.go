package run

// Omissions records what a shared copy lacks compared with the session that it was exported from.
type Omissions struct {
	// AgentCount is the number of agents that the sender excluded.
	AgentCount int
	// AgentReferenceCount is the part of Run.MissingAgentCount that refers to excluded agents.
	AgentReferenceCount int
	// Outputs and Thinking are set if the sender excluded tool outputs or thinking.
	Outputs, Thinking bool
	// Terms is set if the sender redacted terms of their own choice.
	Terms      bool
	ImageCount int
	// SkippedLineCount and IncompleteFileCount describe the parts of the original logs that were unreadable.
	SkippedLineCount, IncompleteFileCount int
}
