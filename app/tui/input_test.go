package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/agentic-workflow-viewer/awv/app/loader/source"
)

// team is an event log with a main agent and sub-agents named "Worker 1" and so on.
type team struct {
	id       string
	records  []string
	lastTime time.Time
}

func newTeam(id string, workerCount int) *team {
	log := &team{id: id, lastTime: time.Date(2027, 1, 2, 13, 7, 0, 0, time.UTC)}
	log.add("user_input", "primary_agent", `"prompt":"Task of `+id+`"`)
	for number := 1; number <= workerCount; number++ {
		data := fmt.Sprintf(`"prompt":"調査 %d: survey one directory"`, number)
		log.add("subagent_spawn", fmt.Sprint("worker_", number), data)
	}
	return log
}

func (l *team) add(eventType, agentID, data string) {
	l.lastTime = l.lastTime.Add(100 * time.Millisecond)
	l.records = append(l.records, fmt.Sprintf(`{"event_type":%q,"agent_id":%q,"timestamp":%q,"data":{"session_id":%q,%s}}`,
		eventType, agentID, l.lastTime.Format(time.RFC3339Nano), l.id, data))
}

func (l *team) addCalls(agentID string, first, last int) {
	for number := first; number <= last; number++ {
		l.add("tool_call", agentID, fmt.Sprintf(`"tool_name":"Bash","args":{"command":"step %d."}`, number))
		l.add("tool_output", agentID, `"tool_name":"Bash","output":"ok"`)
	}
}

func (l *team) listFiles() []source.File {
	return []source.File{source.FromBytes(l.id+".jsonl", []byte(strings.Join(l.records, "\n")+"\n"))}
}

func TestFollowing_MovesAfterGracePeriodUnlessPinned(t *testing.T) {
	log := newTeam("survey", 3)
	runViewer(t, largeTerminal, log.listFiles(), func(v *testViewer) {
		v.assertSelected("Worker 1")
		log.add("subagent_complete", "worker_1", `"result":"First result"`)
		v.replaceFiles(log.listFiles()...)
		v.advanceClock(2 * time.Second)
		v.assertShows("First result")
		v.advanceClock(2 * time.Second)
		v.assertSelected("Worker 2")
		v.assertHides("First result")

		v.pressKeys("tab")
		v.advanceClock(10 * time.Second)
		v.assertSelected("Worker 1")
		v.assertShows("First result")
		v.pressKeys("G")
		v.assertSelected("Worker 2")
	})
}

func TestFollowing_LeavesAbandonedRunAfterFiveMinutes(t *testing.T) {
	abandoned := newTeam("abandoned", 1)
	runViewer(t, largeTerminal, abandoned.listFiles(), func(v *testViewer) {
		v.advanceClock(4 * time.Minute)
		next := &team{id: "next", lastTime: time.Now()}
		next.add("user_input", "primary_agent", `"prompt":"Task of next"`)
		v.replaceFiles(slices.Concat(abandoned.listFiles(), next.listFiles())...)
		v.advanceClock(50 * time.Second)
		v.assertShows("> Task of abandoned")
		v.advanceClock(20 * time.Second)
		v.assertShows("> Task of next")
	})
}

func TestScrolling_KeepsPositionWhileLogGrows(t *testing.T) {
	log := newTeam("survey", 0)
	log.addCalls("primary_agent", 1, 100)
	runViewer(t, smallTerminal, log.listFiles(), func(v *testViewer) {
		v.assertShows("step 100.")
		v.pressKeys("pgup k up")
		v.assertShows("Pinned")
		v.assertHides("step 94.")
		v.assertShows("step 93.")
		log.addCalls("primary_agent", 101, 150)
		v.replaceFiles(log.listFiles()...)
		v.assertHides("step 94.")
		v.assertShows("step 93.")

		v.send(tea.MouseWheelMsg{X: 60, Y: 10, Button: tea.MouseWheelDown})
		v.assertShows("step 94.")
		v.pressKeys("g")
		v.assertShows("> Task of survey")
		v.pressKeys("G")
		log.addCalls("primary_agent", 151, 151)
		v.replaceFiles(log.listFiles()...)
		v.assertShows("step 151.")
		v.assertShows("Following")
	})
}

func TestSearch_ShowsMatchInClippedOutputOfOtherAgent(t *testing.T) {
	log := newTeam("survey", 2)
	log.add("tool_call", "worker_2", `"tool_name":"Bash","args":{"command":"make"}`)
	output := strings.Repeat(`line\n`, 20_000) + `a Quokka here\n.`
	log.add("tool_output", "worker_2", `"tool_name":"Bash","output":"`+output+`"`)
	runViewer(t, smallTerminal, log.listFiles(), func(v *testViewer) {
		v.pressKeys("/ quokkaz backspace enter")
		v.assertSelected("Worker 2")
		v.assertShows("a Quokka here")
		v.assertShows("1 of 1 event")
		v.pressKeys("/ wombat enter")
		v.assertShows("no match")
	})
}

func TestSearch_AppliesOperators(t *testing.T) {
	log := newTeam("survey", 2)
	log.add("tool_call", "worker_2", `"tool_name":"Deploy","args":{"command":"make"}`)
	runViewer(t, smallTerminal, log.listFiles(), func(v *testViewer) {
		v.pressKeys("r / tool:deploy enter")
		v.assertSelected("Worker 2")
		v.assertShows("1 of 1 event")
		v.pressKeys("/ is:slow enter")
		v.assertShows(`"is:slow" is invalid`)
	})
}

func TestSwitcher_ListsRunThatNeedsUserFirst(t *testing.T) {
	finished := newTeam("finished", 0)
	finished.add("agent_output", "primary_agent", `"output":"Your turn"`)
	files := slices.Concat(finished.listFiles(), newTeam("working", 5).listFiles())
	runViewer(t, smallTerminal, files, func(v *testViewer) {
		v.assertShows("1 other run waiting for you")
		v.pressKeys("w enter")
		v.assertShows("❯ ✓ Task of finished")
		v.pressKeys("enter")
		v.advanceClock(time.Minute)
		v.assertShows("⏺ Your turn")
		v.assertHides("waiting for you")
	})
}

func TestClick_SelectsAgentInSidebar(t *testing.T) {
	runViewer(t, smallTerminal, newTeam("survey", 8).listFiles(), func(v *testViewer) {
		y := slices.IndexFunc(strings.Split(v.readScreen(), "\n"), func(line string) bool {
			return strings.Contains(line[:min(len(line), minSidebarWidth)], "Worker 4")
		})
		v.send(tea.MouseClickMsg{X: 5, Y: y, Button: tea.MouseLeft})
		v.assertSelected("Worker 4")
		v.assertShows("調査 4")
	})
}
