package awvfile

import "github.com/agentic-workflow-viewer/awv/app/run"

func encodeAgent(thread *run.Thread) agentRecord {
	return agentRecord{
		Type:                      typeAgent,
		OriginalFormat:            thread.Format,
		Priority:                  priorityNames.findName(thread.Priority),
		ID:                        thread.ID,
		ParentID:                  thread.ParentID,
		SessionID:                 thread.SessionID,
		TracedSessionID:           thread.TracedSessionID,
		HasSessionScopedID:        thread.HasSessionScopedID,
		SpawnCallID:               thread.SpawnCallID,
		Alias:                     thread.Alias,
		InputAgentIDs:             thread.InputAgentIDs,
		Untimed:                   thread.Untimed,
		ErrorsUnknown:             thread.ErrorsUnknown,
		Internal:                  thread.Internal,
		MayIncludeInheritedTokens: thread.MayIncludeInheritedTokens,
		Label:                     thread.Label,
		Role:                      thread.Role,
		Model:                     thread.Model,
		WorkflowID:                thread.WorkflowID,
		Phase:                     thread.Phase,
		Title:                     thread.Title,
		Cwd:                       thread.Cwd,
		Branch:                    thread.Branch,
		ExitTime:                  int64(thread.ExitTime),
		ReportedUSD:               thread.ReportedUSD,
		Workflows:                 mapSlice(thread.Workflows, encodeWorkflow),
		Statuses:                  mapSlice(thread.Statuses, encodeStatusChange),
		Notes:                     EncodeNotes(thread.Notes),
	}
}

func encodeWorkflow(workflow run.Workflow) workflowRecord {
	encodePhase := func(phase run.Phase) phaseRecord { return phaseRecord{Title: phase.Title, Detail: phase.Detail} }
	return workflowRecord{
		ID:                workflow.ID,
		Name:              workflow.Name,
		Description:       workflow.Description,
		Error:             workflow.Error,
		MissingAgentCount: workflow.MissingAgentCount,
		Status:            statusNames.findName(workflow.Status),
		Phases:            mapSlice(workflow.Phases, encodePhase),
	}
}

func encodeStatusChange(change run.StatusChange) statusRecord {
	return statusRecord{Time: int64(change.Time), Status: statusNames.findName(change.Status), Reason: change.Reason}
}

func encodeRequest(agentIndex int, request run.Request) requestRecord {
	return requestRecord{
		Type:         typeRequest,
		AgentIndex:   agentIndex,
		Time:         int64(request.Time),
		Model:        request.Model,
		Input:        request.Tokens.Input,
		CacheRead:    request.Tokens.CacheRead,
		CacheWrite:   request.Tokens.CacheWrite,
		CacheWrite1h: request.Tokens.CacheWrite1h,
		Output:       request.Tokens.Output,
		Priority:     request.Priority,
		Flex:         request.Flex,
		Ultrafast:    request.Ultrafast,
		Fast:         request.Fast,
		WebSearches:  request.WebSearches,
		IsAggregate:  request.IsAggregate,
		ReportedUSD:  request.ReportedUSD,
	}
}

func encodeEvent(agentIndex int32, event *run.Event, body run.Body) eventRecord {
	inputSize, outputSize := event.ContentSizes()
	return eventRecord{
		Type:             typeEvent,
		AgentIndex:       agentIndex,
		Kind:             kindNames.findName(event.Kind),
		Time:             int64(event.Time),
		End:              int64(event.End),
		Action:           actionNames.findName(event.Action),
		Outcome:          outcomeNames.findName(event.Outcome),
		Title:            event.Title,
		Tool:             event.Tool,
		CallID:           event.CallID,
		Result:           event.Result,
		ResultSize:       event.OutputRef.Size,
		Peer:             event.Peer,
		Files:            event.Files,
		InputSize:        inputSize,
		OutputSize:       outputSize,
		MayFollowRequest: event.MayFollowRequest,
		Text:             body.Text,
		Encrypted:        body.Encrypted,
		Command:          body.Command,
		Directory:        body.Directory,
		Input:            body.Input,
		Output:           body.Output,
		ExitCode:         body.ExitCode,
		Edits:            mapSlice(body.Edits, encodeEdit),
		Images:           mapSlice(body.Images, encodeImage),
		Plan:             encodePlan(body.Plan),
	}
}

func encodePlan(update *run.PlanUpdate) *planRecord {
	if update == nil {
		return nil
	}
	encodeItem := func(item run.PlanItem) planItemRecord {
		return planItemRecord{ID: item.ID, Text: item.Text, Status: planStatusNames.findName(item.Status)}
	}
	return &planRecord{Items: mapSlice(update.Items, encodeItem), IsPartial: update.IsPartial}
}

func encodeEdit(edit run.FileEdit) editRecord {
	return editRecord{
		Path:    edit.Path,
		MovedTo: edit.MovedTo,
		Op:      editOpNames.findName(edit.Op),
		Hunks:   mapSlice(edit.Hunks, encodeHunk),
	}
}

func encodeHunk(hunk run.Hunk) hunkRecord {
	return hunkRecord{OldStart: hunk.OldStart, NewStart: hunk.NewStart, Lines: hunk.Lines}
}

func encodeImage(image run.Image) imageRecord {
	return imageRecord{MediaType: image.MediaType, Base64: image.Base64}
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
