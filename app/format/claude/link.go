package claude

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// agent is the linker's shallow copy of a conversation. Its slices must be cloned before they are modified.
type agent struct {
	conversation
	metadata  agentMetadata
	parent    *agent
	children  []*agent
	spawnTask *task
	// externalStatus is the agent's status according to its workflow's files.
	externalStatus   run.StatusChange
	isStatusResolved bool
}

// agentKey identifies an agent across files. An agent id is unique only within its session.
type agentKey struct{ sessionID, agentID string }

// linker implements [format.Linker].
type linker struct{ scripts scriptCache }

func newLinker() format.Linker { return new(linker) }

// linkInput collects the data of all sources for one call of Link.
type linkInput struct {
	agents   []*agent
	metadata map[agentKey]agentMetadata
	// titles is indexed by session id, and summaries by record uuid.
	titles    map[string]string
	summaries map[hashKey]string
	journals  []*journal
	states    []*workflowState
	// outputRefs indexes each persisted output by "<file name>" and by "<session id>/<file name>".
	outputRefs map[string]run.Ref
	// scriptSources indexes each script file by its name and by the workflow id in its name.
	scriptSources map[string]string
}

// Link implements [format.Linker].
func (l *linker) Link(ctx context.Context, sources format.Sources) []*run.Thread {
	l.scripts.startPass()
	input := collectSources(ctx, sources)
	input.addStandaloneStates()
	input.agents = mergeParts(input.agents)
	input.assignMetadata()
	input.agents = dropCopiedHistory(ctx, input.agents)
	linkTeammates(input.agents)

	workflows := newWorkflowIndex(input, &l.scripts)
	threads := make([]*run.Thread, 0, len(input.agents))
	for _, current := range groupBySession(input.agents) {
		timeslice.Yield(ctx)
		current.linkSpawns()
		current.linkWorkflows(workflows)
		for _, member := range current.agents {
			current.resolveStatus(member)
			member.finalizeUsage()
			input.assignTitle(member)
			input.resolveEventRefs(member)
			threads = append(threads, &member.Thread)
		}
	}
	return threads
}

func collectSources(ctx context.Context, sources format.Sources) *linkInput {
	input := &linkInput{
		metadata:      map[agentKey]agentMetadata{},
		titles:        map[string]string{},
		summaries:     map[hashKey]string{},
		outputRefs:    map[string]run.Ref{},
		scriptSources: map[string]string{},
	}
	for _, reader := range sources.Readers {
		timeslice.Yield(ctx)
		input.addReader(reader)
	}
	for _, file := range sources.Sidecars {
		input.addSidecar(file)
	}
	return input
}

func (l *linkInput) addReader(reader format.Reader) {
	switch reader := reader.(type) {
	case *transcriptReader:
		l.addConversations(reader.conversations...)
		maps.Copy(l.summaries, reader.summaries)
	case *streamReader:
		for _, stream := range reader.sessions {
			l.addStreamAgents(stream)
			l.addStreamWorkflows(stream)
		}
	case *metadataReader:
		l.metadata[reader.agentKey] = reader.metadata
		l.metadata[agentKey{agentID: reader.agentKey.agentID}] = reader.metadata
	case *titleReader:
		l.titles[reader.sessionID] = reader.title
	case *journal:
		l.journals = append(l.journals, reader)
	case *stateFileReader:
		l.states = append(l.states, &reader.state)
	}
}

func (l *linkInput) addSidecar(file format.SidecarFile) {
	fileName := path.Base(file.Path)
	if file.Text == "" {
		sessionID := getDirectoryName(path.Dir(file.Path))
		l.outputRefs[fileName] = file.Ref
		l.outputRefs[sessionID+"/"+fileName] = file.Ref
		return
	}
	l.scriptSources[fileName] = file.Text
	if offset := strings.LastIndex(fileName, workflowIDPrefix); offset >= 0 {
		workflowID := strings.TrimSuffix(fileName[offset:], path.Ext(fileName))
		l.scriptSources[workflowID] = file.Text
	}
}

func (l *linkInput) addConversations(conversations ...*conversation) {
	for _, conv := range conversations {
		if len(conv.Events) > 0 || len(conv.Requests) > 0 {
			added := &agent{conversation: *conv}
			added.HasSessionScopedID = !added.isRoot()
			l.agents = append(l.agents, added)
		}
	}
}

func (l *linkInput) addStreamAgents(stream *streamSession) {
	hasTotals := len(stream.usage.total) > 0
	for _, original := range stream.conversations {
		conv := *original
		// A sub-agent's share of the totals is unknown and its own records undercount, so the root gets all usage.
		if hasTotals && conv.isRoot() {
			stream.usage.addRemainderTo(&conv)
		} else if hasTotals {
			conv.Requests = nil
			conv.requestKeys = nil
		}
		l.addConversations(&conv)
		l.metadata[conv.key()] = agentMetadata{
			spawnCallID: conv.SpawnCallID,
			parentID:    conv.ParentID,
			label:       conv.Label,
			role:        conv.Role,
		}
	}
}

// addStreamWorkflows adds a stream's workflows and their agents, for which the stream has only progress rows.
func (l *linkInput) addStreamWorkflows(stream *streamSession) {
	workflowIDsByTaskID := map[string]string{}
	for _, conv := range stream.conversations {
		for _, started := range conv.tasks {
			workflowIDsByTaskID[started.id] = started.workflowID
		}
	}
	rowsByAgentID := map[string]*progressRow{}
	for _, original := range stream.workflows {
		state := *original
		state.workflowID = cmp.Or(workflowIDsByTaskID[state.taskID], state.taskID)
		l.states = append(l.states, &state)
		for _, row := range state.rows {
			// A resumed workflow repeats its completed agents with incorrect timestamps.
			if previous := rowsByAgentID[row.agentID]; previous == nil || previous.end.Status != run.Complete {
				rowsByAgentID[row.agentID] = row
			}
		}
	}
	for _, row := range rowsByAgentID {
		l.addConversations(row.buildConversation(stream.root.ID, streamFormat))
	}
}

// addStandaloneStates creates agents from the rows of each state file whose workflow has no other loaded file.
func (l *linkInput) addStandaloneStates() {
	if len(l.states) == 0 {
		return
	}
	loadedIDs := map[string]bool{}
	for _, loaded := range l.agents {
		loadedIDs[loaded.ID] = true
		loadedIDs[loaded.SessionID] = true
		for _, started := range loaded.tasks {
			loadedIDs[started.workflowID] = true
		}
	}
	for _, state := range l.states {
		hasLoadedAgent := slices.ContainsFunc(state.rows, func(row *progressRow) bool { return loadedIDs[row.agentID] })
		if state.sessionID == "" || loadedIDs[state.sessionID] || loadedIDs[state.workflowID] || hasLoadedAgent {
			continue
		}
		for _, row := range state.rows {
			l.addConversations(row.buildConversation(state.sessionID, transcriptFormat))
		}
	}
}

// assignMetadata sets each agent's metadata.
// A metadata file outside the session's directory applies only if no other agent has the same id.
func (l *linkInput) assignMetadata() {
	agentCounts := map[string]int{}
	for _, target := range l.agents {
		agentCounts[target.ID]++
	}
	for _, target := range l.agents {
		metadata, isFound := l.metadata[target.key()]
		if !isFound && agentCounts[target.ID] == 1 {
			metadata = l.metadata[agentKey{agentID: target.ID}]
		}
		metadata.spawnCallID = cmp.Or(metadata.spawnCallID, target.SpawnCallID)
		target.metadata = metadata
	}
}

func (l *linkInput) assignTitle(target *agent) {
	target.Title = cmp.Or(target.customTitle, l.titles[target.ID], target.Title)
	if target.Title != "" || !target.isRoot() {
		return
	}
	target.Title = l.findSummary(target)
	if target.Title == "" && target.Format == transcriptFormat {
		target.Title = findFallbackTitle(target.Events)
	}
}

// findSummary returns the summary of the last event of target that has one, or "".
func (l *linkInput) findSummary(target *agent) string {
	if len(l.summaries) == 0 {
		return ""
	}
	for _, id := range slices.Backward(target.eventIDs) {
		if summary := l.summaries[id.uuid]; summary != "" {
			return summary
		}
	}
	return ""
}

// finalizeUsage corrects Requests and ReportedUSD where the records alone are misleading.
func (a *agent) finalizeUsage() {
	// If the API rejected the only request, the usage is zero and not unknown.
	if a.apiErrorTime != 0 && len(a.requestEntries) == 0 && len(a.Requests) == 0 {
		a.Requests = []run.Request{{Time: a.apiErrorTime}}
	}
	if len(a.Requests) == 0 || a.costEnd == 0 {
		return
	}
	// The CLI's total restarts at 0 after a crash, and it is stale while the CLI is running.
	if a.costStart > a.Requests[0].Time || a.costEnd < a.Requests[len(a.Requests)-1].Time {
		a.ReportedUSD = nil
	}
}

// resolveEventRefs sets the OutputRef of calls with persisted outputs and the Peer of messages from the parent.
// It clones target.Events only if there may be such events.
func (l *linkInput) resolveEventRefs(target *agent) {
	hasOutputFiles := len(target.outputFileNames) > 0 && len(l.outputRefs) > 0
	if !hasOutputFiles && len(target.parentMessageRefs) == 0 {
		return
	}
	isFromParent := make(map[run.Ref]bool, len(target.parentMessageRefs))
	for _, ref := range target.parentMessageRefs {
		isFromParent[ref] = true
	}
	target.Events = slices.Clone(target.Events)
	for i := range target.Events {
		event := &target.Events[i]
		if fileName, isPersisted := target.outputFileNames[event.CallID]; isPersisted && event.Kind == run.KindCall {
			event.OutputRef = cmp.Or(l.outputRefs[target.SessionID+"/"+fileName], l.outputRefs[fileName], event.OutputRef)
		} else if event.Kind == run.KindAgentMessage && isFromParent[event.InputRef] {
			event.Peer = target.ParentID
		}
	}
}
