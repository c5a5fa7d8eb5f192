package runtest

import (
	"math/rand/v2"
	"strconv"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// NewRandomAgents returns agentCount agents with about eventCount random events each, for property tests.
func NewRandomAgents(seed uint64, agentCount, eventCount int) []*Agent {
	random := rand.New(rand.NewPCG(seed, 0))
	agents := []*Agent{NewRoot()}
	for i := 1; i < agentCount; i++ {
		child := NewChild(strconv.Itoa(i), agents[random.IntN(i)].ID, random.IntN(4*eventCount))
		if random.IntN(4) == 0 {
			child.InputAgentIDs = []string{strconv.Itoa(random.IntN(agentCount))}
		}
		agents = append(agents, child)
	}
	for _, agent := range agents {
		second := SecondOf(agent.Events[0].Time)
		for range random.IntN(2 * eventCount) {
			second += random.IntN(8) - 1
			if random.IntN(40) == 0 {
				second += 4000
			}
			agent.addRandomStep(random, second, agentCount)
		}
	}
	return agents
}

// addRandomStep appends a call, another event, a request or a status change.
func (a *Agent) addRandomStep(random *rand.Rand, second, agentCount int) {
	switch choice := random.IntN(10); {
	case choice < 5:
		endSecond := second + random.IntN(50)
		action := run.Action(random.IntN(int(run.ActionPoll) + 1))
		a.Call(second, endSecond, action, strconv.Itoa(random.IntN(agentCount)))
		if choice == 0 {
			a.FailLastCall("error " + strconv.Itoa(random.IntN(5)))
		} else if random.IntN(20) == 0 {
			a.ClearLastResult()
		}
	case choice < 8:
		kind := pickRandom(random, run.KindPrompt, run.KindAnswer, run.KindThinking, run.KindAgentMessage, run.KindCompaction)
		a.Emit(second, kind)
	case choice < 9:
		model := pickRandom(random, "small", "large", "new")
		a.WithRequest(second, model, run.Tokens{Input: random.Int64N(90_000), CacheRead: random.Int64N(90_000)})
	default:
		status := pickRandom(random, run.Running, run.Running, run.Waiting, run.Complete, run.Failed, run.Interrupted)
		a.WithStatus(second, status, "")
	}
}

func pickRandom[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
