package notes

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

var argumentPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(.+?):(-?\d+)=(.*)$`) })

// ParseArguments returns a new note for each argument of the form AGENT:EVENT=TEXT.
// AGENT is an ID, an alias or a unique label, and may contain colons.
func ParseArguments(r *run.Run, arguments []string, now run.Time) (Set, error) {
	added := Set{}
	for i, argument := range arguments {
		id, text, err := parseArgument(r, argument)
		if err != nil {
			return nil, err
		}
		// Distinct times retain the order of several notes on one event.
		note, err := newNote(r, id, text, now+run.Time(i))
		if err != nil {
			return nil, err
		}
		agentID := r.Agents[id.Agent].ID
		added[agentID] = append(added[agentID], note)
	}
	return added, nil
}

func parseArgument(r *run.Run, argument string) (id run.EventID, text string, err error) {
	parts := argumentPattern().FindStringSubmatch(argument)
	if parts == nil {
		return id, "", fmt.Errorf("%q is not of the form AGENT:EVENT=TEXT, such as main:3=Look here", argument)
	}
	agent, err := r.FindAgent(parts[1])
	if err != nil {
		return id, "", err
	}
	eventIndex, err := strconv.Atoi(parts[2])
	if err != nil || eventIndex < 0 || eventIndex >= len(agent.Events) {
		return id, "", fmt.Errorf("agent %q has no event %s: it has %s, counted from 0",
			parts[1], parts[2], textfmt.Count(len(agent.Events), "event"))
	}
	return agent.EventID(eventIndex), parts[3], nil
}
