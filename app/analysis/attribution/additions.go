package attribution

import "github.com/agentic-workflow-viewer/awv/app/run"

const (
	// bytesPerToken converts the size of a text to an estimate of its tokens.
	bytesPerToken = 4
	// minBytesPerToken limits the tokens of a text whose response also has thinking, which logs abbreviate or omit.
	minBytesPerToken = 3
	// noEvent is the event index of content that no event shows.
	noEvent = -1
)

// addition is content that the next request adds to the context.
type addition struct {
	eventIndex int
	cause      Cause
	tokens     float64
	// isLogged is set if tokens comes from a request's output count instead of the size of a text.
	isLogged bool
}

// additions is the content between two requests.
type additions []addition

func (a additions) sumTokens(isIncluded func(addition) bool) float64 {
	total := 0.0
	for _, item := range a {
		if isIncluded(item) {
			total += item.tokens
		}
	}
	return total
}

func (a additions) totalTokens() float64 { return a.sumTokens(func(addition) bool { return true }) }

func (a additions) appendInput(event *run.Event, eventIndex int) additions {
	inputSize, _ := event.ContentSizes()
	if cause, ok := classifyInput(event); ok {
		return append(a, addition{eventIndex: eventIndex, cause: cause, tokens: float64(inputSize) / bytesPerToken})
	}
	return a
}

func (a additions) appendResult(event *run.Event, eventIndex int) additions {
	_, outputSize := event.ContentSizes()
	if cause, ok := classifyResult(event); ok && outputSize > 0 {
		return append(a, addition{eventIndex: eventIndex, cause: cause, tokens: float64(outputSize) / bytesPerToken})
	}
	return a
}

// appendResponse appends the model's events among agent.Events[start:end], which one request generated with
// outputTokens. Their tokens add up to outputTokens, unless that is a placeholder far below the size of their text.
func (a additions) appendResponse(agent *run.Agent, start, end int, outputTokens float64) additions {
	firstIndex := len(a)
	remainder := addition{eventIndex: noEvent, cause: ModelOutput, isLogged: true}
	for i := start; i < end; i++ {
		event := &agent.Events[i]
		if isModelEvent(event) {
			a = a.appendInput(event, i)
		}
		if event.Kind == run.KindThinking && remainder.eventIndex == noEvent {
			remainder.eventIndex = i
		}
	}
	response := a[firstIndex:]
	estimatedTokens := response.totalTokens()
	const placeholderRatio = 4
	if outputTokens*placeholderRatio < estimatedTokens {
		return a
	}
	factor := min(outputTokens/max(estimatedTokens, 1), float64(bytesPerToken)/minBytesPerToken)
	for i := range response {
		response[i].tokens *= factor
		response[i].isLogged = true
	}
	remainder.tokens = max(outputTokens-estimatedTokens*factor, 0)
	return append(a, remainder)
}

// fitTo scales the additions so that they add up to growth. Logged counts are not enlarged. A text cannot have more
// tokens than bytes, so any growth beyond that is input that the log does not show.
func (a additions) fitTo(growth float64) additions {
	loggedTokens := a.sumTokens(func(item addition) bool { return item.isLogged })
	estimatedTokens := a.totalTokens() - loggedTokens
	if growth < loggedTokens+estimatedTokens {
		factor := growth / (loggedTokens + estimatedTokens)
		for i := range a {
			a[i].tokens *= factor
		}
		return a
	}
	factor := min((growth-loggedTokens)/max(estimatedTokens, 1), bytesPerToken)
	for i := range a {
		if !a[i].isLogged {
			a[i].tokens *= factor
		}
	}
	return a.fillTo(growth, addition{eventIndex: noEvent, cause: SystemPrompt})
}

// fillTo appends remainder with the tokens that the additions lack to reach total, or scales them down to it.
func (a additions) fillTo(total float64, remainder addition) additions {
	remainder.tokens = total - a.totalTokens()
	if remainder.tokens < -0.5 {
		return a.fitTo(total)
	}
	remainder.tokens = max(remainder.tokens, 0)
	return append(a, remainder)
}
