package gen

import (
	"fmt"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// generator generates the actions of agents, which a [logWriter] writes as records.
type generator struct {
	*textSource
	spec Spec
	logs Logs
	err  error
}

type agent struct {
	id, name, task, cwd string
	root, parent        *agent
	children            []*agent
	depth               int
	// spawnCall is the id of the call that started the agent.
	spawnCall     string
	now           time.Time
	contextTokens int64
	failed        bool
	answer        string
}

// step is one response of the model, with the results of its calls.
type step struct {
	thinking, text string
	calls          []call
	tokens         run.Tokens
}

type callKind int

const (
	commandCall callKind = iota
	readCall
	editCall
	imageCall
)

type call struct {
	kind          callKind
	command, path string
	// output is a command's output, a file's content or an image in base64.
	output        string
	before, after string
	failed        bool
	duration      time.Duration
}

// logWriter writes one agent's log in one format.
type logWriter interface {
	writePrompt(text string)
	writeStep(step)
	// writeSpawns starts all the agent's children, and collect receives their answers.
	writeSpawns(run.Tokens)
	writeChildResults()
	writeCompaction(summary string)
	writeFinalAnswer(step)
	writeFailure(message string)
}

const (
	maxDepth   = 3
	maxContext = 240_000
	// failureMessage is the error of the one sub-agent in forty that fails.
	failureMessage = "The request could not be processed by the model."
)

func (g *generator) writeSession(n int) {
	start := time.Date(2026, 10, 1, 9, 0, 0, 0, time.UTC).Add(time.Duration(n) * 25 * time.Minute)
	root := &agent{now: start, task: g.task(), cwd: "/home/dev/" + projects[n%len(projects)]}
	root.root = root
	parents := []*agent{root}
	for i := 1; i < g.spec.AgentCount; i++ {
		parent := root
		if i > 8 {
			parent = parents[g.IntN(len(parents))]
		}
		child := &agent{
			name: fmt.Sprintf("%s_%s_%d", pickRandom(g.textSource, verbs), pickRandom(g.textSource, nouns), i), task: g.task(),
			cwd: root.cwd, root: root, parent: parent, depth: parent.depth + 1, failed: i%40 == 5,
		}
		parent.children = append(parent.children, child)
		if child.depth < maxDepth && i%6 == 0 {
			parents = append(parents, child)
		}
	}
	g.assignID(root)
	g.writeAgent(root)
}

func (g *generator) assignID(a *agent) {
	switch {
	case g.spec.Format == Codex:
		a.id = g.uuidV7(a.now)
	case a.parent == nil:
		a.id = g.generateUUID()
	default:
		a.id = "a" + g.generateHex(16)
	}
}

func (g *generator) writeAgent(a *agent) {
	g.logs.AgentCount++
	open := newRollout
	if g.spec.Format == Claude {
		open = newTranscript
	}
	log, f := open(g, a)
	defer f.close()
	share := g.spec.Bytes / int64(g.spec.SessionCount*g.spec.AgentCount)

	log.writePrompt(a.task + "\n\n" + g.generateParagraph(200))
	log.writeStep(g.generateStep(a, 1))
	if len(a.children) > 0 {
		g.writeChildren(a, log)
	}
	for f.size < share && g.err == nil {
		if a.contextTokens > maxContext {
			a.contextTokens = 0
			log.writeCompaction(g.generateParagraph(3000))
		}
		if a.parent == nil && g.IntN(25) == 0 {
			log.writeFinalAnswer(g.generateStep(a, 0))
			a.advanceClock(time.Duration(10+g.IntN(400)) * time.Second)
			log.writePrompt(g.task() + " " + g.generateParagraph(g.generateSize(120)))
		}
		log.writeStep(g.generateStep(a, 1+g.IntN(7)/5+g.IntN(8)/7))
	}
	if a.failed {
		a.answer = failureMessage
		log.writeFailure(failureMessage)
		return
	}
	last := g.generateStep(a, 0)
	a.answer = last.text
	log.writeFinalAnswer(last)
}

func (g *generator) writeChildren(a *agent, log logWriter) {
	for _, child := range a.children {
		child.now = a.now.Add(time.Duration(500+g.IntN(3000)) * time.Millisecond)
		g.assignID(child)
	}
	log.writeSpawns(g.generateTokens(a, 80*len(a.children)))
	g.logs.CallCount += len(a.children)
	for _, child := range a.children {
		g.writeAgent(child)
		if child.now.After(a.now) {
			a.now = child.now
		}
	}
	log.writeChildResults()
}

func (a *agent) advanceClock(d time.Duration) { a.now = a.now.Add(d) }

func (a *agent) timestamp() string { return a.now.Format("2006-01-02T15:04:05.000Z") }

// generateStep generates a response with the given number of calls. With none, it is a final answer.
func (g *generator) generateStep(a *agent, calls int) step {
	a.advanceClock(time.Duration(600+g.generateSize(2500)) * time.Millisecond)
	var s step
	switch {
	case g.spec.Shape == Tiny:
		s.text = g.generateSentence()
	case calls == 0:
		s.text = g.markdown()
	case g.IntN(3) == 0:
		s.text = g.generateParagraph(g.generateSize(120))
	}
	if g.spec.Shape != Tiny && g.IntN(2) == 0 {
		s.thinking = "**" + g.task() + "**\n\n" + g.generateParagraph(g.generateSize(250))
	}
	written := len(s.text) + len(s.thinking)
	for range calls {
		c := g.generateCall()
		s.calls = append(s.calls, c)
		written = written + len(c.command) + len(c.after)
		g.logs.CallCount++
		if c.failed {
			g.logs.ErrorCount++
		}
	}
	s.tokens = g.generateTokens(a, written/4)
	return s
}

func (g *generator) generateCall() call {
	c := call{path: g.path(), duration: time.Duration(20+g.generateSize(150)) * time.Millisecond}
	roll := g.IntN(100)
	switch {
	case g.spec.Shape == Tiny:
		c.command = "test -f " + c.path
		c.output = ""
	case g.spec.Shape == Images && roll < 20:
		// Claude Code holds an image twice in one line.
		c.kind = imageCall
		c.path = "shots/" + pickRandom(g.textSource, nouns) + ".png"
		c.output = g.generatePNG(min(g.generateSize(700_000), 5_900_000))
	case roll < 35:
		c.kind = readCall
		c.command = "sed -n '1,240p' " + c.path
		c.output = g.code(min(g.generateSize(2500), 40_000))
	case roll < 52:
		c.kind = editCall
		c.before = g.code(g.generateSize(150))
		c.after = g.code(g.generateSize(400))
		c.output = g.code(min(g.generateSize(3000), 40_000))
	case roll < 78:
		c.command = fmt.Sprintf("rg -n %q src | head -50", pickRandom(g.textSource, nouns))
		c.output = g.code(min(g.generateSize(600), 30_000))
	default:
		c.failed = roll >= 94
		c.duration *= 20
		c.command = "npm test -- " + pickRandom(g.textSource, nouns)
		c.output = g.testOutput(c.failed)
	}
	return c
}

// generateTokens generates a response's token counts. The previous context is a cache read.
func (g *generator) generateTokens(a *agent, output int) run.Tokens {
	growth := int64(200 + min(g.generateSize(900), 20_000))
	if a.contextTokens == 0 {
		growth += 12_000
	}
	tokens := run.Tokens{
		Input:      growth % 128,
		CacheWrite: growth - growth%128,
		CacheRead:  a.contextTokens,
		Output:     int64(output + 30),
	}
	a.contextTokens += growth
	g.logs.Tokens = g.logs.Tokens.Plus(tokens)
	return tokens
}
