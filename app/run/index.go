package run

import "slices"

// findFirstTime returns the first timestamp of the thread, or 0.
func (t *Thread) findFirstTime() Time {
	for i := range t.Events {
		if t.Events[i].Time > 0 {
			return t.Events[i].Time
		}
	}
	for _, change := range t.Statuses {
		if change.Time > 0 {
			return change.Time
		}
	}
	for _, request := range t.Requests {
		if request.Time > 0 {
			return request.Time
		}
	}
	return 0
}

// buildIndex computes End, the monotonic times and the cumulative usage. Start must be set.
func (a *Agent) buildIndex(price Pricer) {
	a.pricer = price
	a.End = a.findEnd()
	a.eventTimes = a.makeMonotonic(len(a.Events), func(i int) Time { return a.Events[i].Time })
	a.statusTimes = a.makeMonotonic(len(a.Statuses), func(i int) Time { return a.Statuses[i].Time })
	a.requestTimes = a.makeMonotonic(len(a.Requests), func(i int) Time { return a.Requests[i].Time })
	if a.Status().HasEnded() {
		a.statusTimes[len(a.Statuses)-1] = a.End
	}
	for i := range a.Events {
		event := &a.Events[i]
		if event.Kind != KindCall {
			continue
		}
		a.callTimes = append(a.callTimes, a.eventTimes[i])
		if event.Outcome == OutcomeFailed {
			a.errorTimes = append(a.errorTimes, a.ResultTime(i))
		}
	}
	slices.Sort(a.errorTimes)
	a.cumulativeUsage = make([]Usage, len(a.Requests)+1)
	for i, request := range a.Requests {
		a.cumulativeUsage[i+1] = a.cumulativeUsage[i].Plus(a.PriceRequest(request))
	}
}

// findEnd returns the time at which the agent's work ends. Once its last turn has ended, records
// that are not work, such as a late /exit, /compact, notification or result, add no time.
func (a *Agent) findEnd() Time {
	end := a.Start
	if a.isPinnedToStart {
		return end
	}
	hasEnded := a.Status().HasEnded()
	for _, change := range a.Statuses {
		end = max(end, change.Time)
	}
	for i := range a.Events {
		event := &a.Events[i]
		isWork := event.Kind != KindNotice && event.Kind != KindAgentMessage && event.Kind != KindCompaction
		if isWork || !hasEnded || a.Untimed {
			end = max(end, event.Time)
		}
		if !hasEnded && event.Kind == KindCall && event.Outcome != OutcomePending {
			end = max(end, event.End)
		}
	}
	if !hasEnded || len(a.Events) == 0 {
		for _, request := range a.Requests {
			end = max(end, request.Time)
		}
	}
	return end
}

// makeMonotonic returns count non-decreasing times between Start and End, from the timestamps that getTime returns.
func (a *Agent) makeMonotonic(count int, getTime func(int) Time) []Time {
	times := make([]Time, count)
	latest := a.Start
	for i := range times {
		latest = min(max(latest, getTime(i)), a.End)
		times[i] = latest
	}
	return times
}
