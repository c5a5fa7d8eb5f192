package opencode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// session is what one source holds of one session. Its slices have every version of each object.
type session struct {
	id string
	// info is nil if the source lacks the session's own object.
	info     *sessionInfo
	messages []*message
	parts    []*part
	// revision changes with the other fields.
	revision int
}

type sessionInfo struct {
	parentID, title, directory string
	created                    run.Time
	// mayCountReasoningTwice is set for the versions whose output tokens are the provider's own number.
	mayCountReasoningTwice bool
}

func (s *session) readInfo(info jsonl.Value) {
	directory := info.Get("directory")
	if !directory.Exists() {
		directory = info.Get("location").Get("directory")
	}
	s.info = &sessionInfo{
		parentID:               format.ReadLine(info.Get("parentID")),
		title:                  format.ReadLine(info.Get("title")),
		directory:              directory.Head(format.MaxPathSize),
		created:                readTime(info.Get("time").Get("created")),
		mayCountReasoningTwice: isReleaseBefore(format.ReadLine(info.Get("version")), 1, 3, 16),
	}
}

// isReleaseBefore reports whether version precedes limit. Development builds, which have the version 0.0.0, do not.
func isReleaseBefore(version string, limit ...int) bool {
	var numbers []int
	for field := range strings.SplitSeq(version, ".") {
		number, err := strconv.Atoi(field)
		if err != nil {
			return false
		}
		numbers = append(numbers, number)
	}
	return slices.Compare(numbers, limit) < 0
}

// splitTitle returns the title without the agent type that OpenCode 1 appends, or "" for a placeholder.
func (i *sessionInfo) splitTitle() (title, agentType string) {
	if strings.HasPrefix(i.title, "New session - ") || strings.HasPrefix(i.title, "Child session - ") {
		return "", ""
	}
	rest, hasSuffix := strings.CutSuffix(i.title, " subagent)")
	if start := strings.LastIndex(rest, " (@"); hasSuffix && start >= 0 {
		return rest[:start], rest[start+len(" (@"):]
	}
	return i.title, ""
}

func readID(id jsonl.Value) string { return id.Head(textfmt.MaxLineSize) }

func readTime(millis jsonl.Value) run.Time { return format.TimeFromMillis(format.ReadCount(millis)) }

// usage is the record of one model request.
type usage struct {
	// tokens.Output is the logged number, which may exclude reasoningTokens.
	tokens                       run.Tokens
	reasoningTokens, totalTokens int64
	costUSD                      float64
}

func readUsage(object jsonl.Value) usage {
	tokens := object.Get("tokens")
	return usage{
		tokens: run.Tokens{
			Input:      format.ReadCount(tokens.Get("input")),
			CacheRead:  format.ReadCount(tokens.Get("cache").Get("read")),
			CacheWrite: format.ReadCount(tokens.Get("cache").Get("write")),
			Output:     format.ReadCount(tokens.Get("output")),
		},
		reasoningTokens: format.ReadCount(tokens.Get("reasoning")),
		totalTokens:     format.ReadCount(tokens.Get("total")),
		costUSD:         format.ReadUSD(object.Get("cost")),
	}
}

// resolveTokens returns the tokens with the reasoning counted once in Output.
func (u usage) resolveTokens(mayCountReasoningTwice bool) run.Tokens {
	tokens := u.tokens
	includesReasoning := mayCountReasoningTwice && u.reasoningTokens <= tokens.Output
	switch u.totalTokens {
	case tokens.Total():
		includesReasoning = true
	case tokens.Total() + u.reasoningTokens:
		includesReasoning = false
	}
	if !includesReasoning {
		tokens.Output += u.reasoningTokens
	}
	return tokens
}
