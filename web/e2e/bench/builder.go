package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/flow"
	"github.com/agentic-workflow-viewer/awv/app/flow/flowtest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

// builderScenarios time the engine and the editor on large workflows, each against a smaller one.
func builderScenarios() []scenario {
	return []scenario{
		{name: "builder/step/200-nodes", prepare: prepareSteps(200, 20)},
		{name: "builder/step/1900-nodes", prepare: prepareSteps(1900, 200)},
		{name: "builder/drag/200-nodes", prepare: prepareCardDrag},
	}
}

func (b *bench) writeWorkflowFile(nodeCount int) string {
	data, err := flow.Encode(new(flowtest.NewWideGraph(nodeCount)))
	b.requireNoError(err)
	path, err := filepath.Abs(filepath.Join(b.logsDirectory, fmt.Sprintf("workflow-%d.json", nodeCount)))
	b.requireNoError(err)
	b.requireNoError(os.MkdirAll(b.logsDirectory, 0o750))
	b.requireNoError(os.WriteFile(path, data, 0o600))
	return path
}

// prepareSteps divides the total time of `awv run`, including start-up and saves, by its step count. The mock takes no
// time.
func prepareSteps(nodeCount, baselineNodeCount int) func(*bench) func() sample {
	return func(b *bench) func() sample {
		perStep := func(path string) sample {
			record, s := timeCommand[flow.Record](b, gen.Logs{Dir: b.logsDirectory}, b.awvPath, "run", "--mock", "--json", path)
			if len(record.Steps) != len(record.Workflow.Nodes) {
				b.Fatal(fmt.Sprintf("the run took %d steps through %d nodes", len(record.Steps), len(record.Workflow.Nodes)))
			}
			s.duration /= time.Duration(len(record.Steps))
			return s
		}
		large := b.writeWorkflowFile(nodeCount)
		small := b.writeWorkflowFile(baselineNodeCount)
		return func() sample {
			s := perStep(large)
			s.baseline = perStep(small).duration
			s.note = fmt.Sprintf("a step of awv run; the baseline has %d nodes", baselineNodeCount)
			return s
		}
	}
}

func prepareCardDrag(b *bench) func() sample {
	dragCard := func(path string) sample {
		tab := b.newTab()
		defer tab.Close()
		tab.Navigate(b.siteURL)
		tab.PickFiles(path)
		tab.WaitForCount("[data-node=join0]", 1)
		tab.WaitForIdle()
		// The join has the most wires. The drag begins on it and crosses the canvas.
		x, y := tab.FindBox("[data-node=join0]", "").Center()
		const dragDistance = 400
		s := b.timeFrames(tab, browser.Box{X: x - 0.95*dragDistance, Y: y, Width: dragDistance}, drag)
		tab.WaitForCount(".flow-carried", 1)
		return s
	}
	large := b.writeWorkflowFile(200)
	small := b.writeWorkflowFile(7)
	return func() sample {
		s := dragCard(large)
		s.baseline = dragCard(small).duration
		s.note += "; the baseline has 8 nodes"
		return s
	}
}
