package flow

import "strings"

// Trace computes the input and output of each step. A record stores each text only once, in its log.
type Trace struct {
	*IndexedGraph
	record *Record
	// scannedEntryCount is the number of log entries whose replies are in outputs.
	scannedEntryCount int
	outputs           map[StepID]string
	// producers caches the result of findProducer, indexed by step ID minus 1.
	producers []StepID
	// remainingBytes limits the total output of joins, which can double in each iteration of a loop.
	remainingBytes int
}

// NewTrace returns the trace of record. Steps and entries may be appended to record afterwards.
func NewTrace(record *Record) *Trace {
	return &Trace{
		IndexedGraph:   NewIndexedGraph(&record.Workflow),
		record:         record,
		outputs:        map[StepID]string{},
		remainingBytes: MaxTextBytes,
	}
}

// producesText reports whether nodeID produces its own output instead of forwarding its input.
func (t *Trace) producesText(nodeID string) bool {
	nodeType := t.NodeType(nodeID)
	return nodeType == Start || nodeType == Agent || nodeType == Join
}

// Input returns the input of stepID, which must not be a join.
func (t *Trace) Input(stepID StepID) string {
	if inputSteps := t.record.Step(stepID).InputSteps; len(inputSteps) > 0 {
		return t.Output(inputSteps[0])
	}
	return ""
}

// Output returns the output of stepID.
func (t *Trace) Output(stepID StepID) string {
	for ; t.scannedEntryCount < len(t.record.Logs); t.scannedEntryCount++ {
		if entry := &t.record.Logs[t.scannedEntryCount]; entry.Type == Response {
			t.outputs[entry.Step] = entry.Content
		}
	}
	producerID := t.findProducer(stepID)
	switch producer := t.record.Step(producerID); t.NodeType(producer.NodeID) {
	case Start:
		return t.Graph.Input()
	case Join:
		if _, isCached := t.outputs[producerID]; !isCached {
			t.outputs[producerID] = t.joinOutputs(producer.InputSteps)
		}
	}
	return t.outputs[producerID]
}

// joinOutputs concatenates the outputs of stepIDs, each under a heading with the name of its producer.
func (t *Trace) joinOutputs(stepIDs []StepID) string {
	sections := make([]string, len(stepIDs))
	for i, stepID := range stepIDs {
		output := t.Output(stepID)
		t.remainingBytes -= len(output)
		if t.remainingBytes < 0 {
			return ""
		}
		sections[i] = output
		if nodeID := t.record.Step(t.findProducer(stepID)).NodeID; t.NodeType(nodeID) != Join {
			sections[i] = "## " + t.NodeName(nodeID) + "\n\n" + output
		}
	}
	return strings.Join(sections, "\n\n")
}

// findProducer returns the step that produced the output of stepID, skipping steps that only forward their input.
func (t *Trace) findProducer(stepID StepID) StepID {
	for nextID := StepID(len(t.producers) + 1); nextID <= stepID; nextID++ {
		producerID := nextID
		if step := t.record.Step(nextID); len(step.InputSteps) == 1 && t.NodeType(step.NodeID) != Agent {
			producerID = t.producers[step.InputSteps[0]-1]
		}
		t.producers = append(t.producers, producerID)
	}
	return t.producers[stepID-1]
}

// findAncestorOutput returns the latest output of nodeID among the ancestors of stepID, or "".
// Steps on other branches are ignored, because whether they have run depends on timing.
func (t *Trace) findAncestorOutput(stepID StepID, nodeID string) string {
	isAncestor := make([]bool, stepID+1)
	isAncestor[stepID] = true
	for currentID := stepID; currentID > 0; currentID-- {
		if !isAncestor[currentID] {
			continue
		}
		step := t.record.Step(currentID)
		if currentID != stepID && step.NodeID == nodeID {
			return t.Output(currentID)
		}
		for _, inputID := range step.InputSteps {
			isAncestor[inputID] = true
		}
	}
	return ""
}

// expandPrompt substitutes the placeholders in node's user prompt. It returns false if the result exceeds maxBytes.
func (t *Trace) expandPrompt(stepID StepID, node *Node, maxBytes int) (string, bool) {
	var texts []string
	byteCount := 0
	outputByReference := map[string]string{}
	for _, segment := range ParsePrompt(node.Data.UserPrompt) {
		text, isCached := outputByReference[segment.NodeReference]
		switch {
		case !segment.IsPlaceholder:
			text = segment.Text
		case segment.NodeReference == "":
			text = t.Input(stepID)
		case !isCached:
			referencedNode, _ := t.ResolveReference(segment.NodeReference) // The graph has been validated.
			text = t.findAncestorOutput(stepID, referencedNode.ID)
			outputByReference[segment.NodeReference] = text
		}
		byteCount += len(text)
		if byteCount > maxBytes {
			return "", false
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, ""), true
}
