package findings

import (
	"context"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

const (
	usageLimitBadge = "usage limit"
	// minRetryStall is the shortest series of automatic retries that counts as a stall.
	minRetryStall = time.Minute
)

// isUsageLimit reports whether message says that a quota or a rate limit is exhausted.
func isUsageLimit(message string) bool {
	message = strings.ToLower(message)
	if containsAny(message, "limit reset", "limit has reset", "approaching", "context limit", "token limit") {
		return false
	}
	isHit := strings.Contains(message, "limit") && containsAny(message, "hit your", "reached your", "-hour limit")
	return isHit || containsAny(message,
		"usage limit", "usage_limit", "session limit", "weekly limit", "spend limit", "rate limit", "rate_limit",
		"rate-limit", "ratelimit", "quota", "too many requests", "resource_exhausted", "credit balance", "out of credits",
		"out of extra usage", "error 429", "error: 429", "status 429", "status: 429", "(429)", "http 429")
}

// stall is an interval in which an agent made no progress because of a limit.
type stall struct {
	// id and reason are those of the first error, or of the first notice if there are only retries.
	id     run.EventID
	reason string
	// end is the time of the model's next output, or run.Forever.
	start, end    run.Time
	isOnlyRetries bool
}

func newUsageLimitFinder(_ context.Context, input *Input) finder {
	var stalls []stall
	for _, agent := range input.Run.Agents {
		stalls = append(stalls, listStalls(agent)...)
	}
	return func(at playhead) []Finding { return findUsageLimits(input.Run, stalls, at) }
}

func listStalls(agent *run.Agent) []stall {
	var stalls []stall
	isStalled := false
	for i := range agent.Events {
		event := &agent.Events[i]
		switch event.Kind {
		case run.KindAnswer, run.KindThinking, run.KindCall:
			if isStalled {
				stalls[len(stalls)-1].end = agent.EventTime(i)
			}
			isStalled = false
		case run.KindError, run.KindNotice:
			isUserCommand := strings.HasPrefix(event.Title, "/") || strings.HasPrefix(event.Title, "!")
			if isUserCommand || !isUsageLimit(event.Title) {
				continue
			}
			isNotice := event.Kind == run.KindNotice
			if !isStalled {
				stalls = append(stalls, stall{agent.EventID(i), event.Title, agent.EventTime(i), run.Forever, isNotice})
			} else if current := &stalls[len(stalls)-1]; current.isOnlyRetries && !isNotice {
				*current = stall{agent.EventID(i), event.Title, current.start, run.Forever, false}
			}
			isStalled = true
		default:
		}
	}
	// Some logs give the limit only as the reason of the agent's failure.
	if state := agent.FinalState(); !isStalled && state.Status == run.Failed && isUsageLimit(state.Reason) {
		start := agent.StatusTime(len(agent.Statuses) - 1)
		stalls = append(stalls, stall{id: findLastEvent(agent, start), reason: state.Reason, start: start, end: run.Forever})
	}
	return stalls
}

// findUsageLimits gives a warning for the agents that are stalled at the playhead, and a note for earlier stalls.
func findUsageLimits(r *run.Run, stalls []stall, at playhead) []Finding {
	var ongoing, past []stall
	for _, candidate := range stalls {
		agent := r.Agents[candidate.id.Agent]
		isBrief := agent.Untimed || min(candidate.end, at.now).Sub(candidate.start) < minRetryStall
		switch {
		case candidate.start > at.time, candidate.isOnlyRetries && isBrief:
		case candidate.end > at.time || candidate.end == run.Forever:
			ongoing = append(ongoing, candidate)
		default:
			past = append(past, candidate)
		}
	}
	var results []Finding
	if len(ongoing) > 0 {
		finding := newStallFinding(r, Warning, ongoing)
		finding.Headline = "Stopped by a usage limit"
		if ongoing[0].isOnlyRetries {
			finding.Headline = "Stalled on a rate limit"
		}
		finding.Badge = usageLimitBadge
		results = append(results, finding)
	}
	if len(past) > 0 {
		finding := newStallFinding(r, Note, past)
		finding.Headline = "Stalled on a usage limit" + finding.formatCountSuffix()
		if !r.Untimed {
			finding.Headline += ", for " + textfmt.Duration(sumStallTime(past))
		}
		results = append(results, finding)
	}
	return results
}

func newStallFinding(r *run.Run, severity Severity, stalls []stall) Finding {
	occurrences := make([]run.EventID, len(stalls))
	for i := range stalls {
		occurrences[i] = stalls[i].id
	}
	finding := newFinding(r, UsageLimit, severity, occurrences)
	finding.Detail = textfmt.Join(textfmt.SingleLine(stalls[0].reason), finding.formatAgentsOf(r))
	return finding
}

// sumStallTime returns the total of the agent that stalled longest, because agents stall on the same limit together.
func sumStallTime(stalls []stall) time.Duration {
	byAgent := map[int32]time.Duration{}
	var longest time.Duration
	for _, past := range stalls {
		byAgent[past.id.Agent] += past.end.Sub(past.start)
		longest = max(longest, byAgent[past.id.Agent])
	}
	return longest
}
