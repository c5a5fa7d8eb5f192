package commands

import "slices"

// WithFilteredText returns a copy of the index in which every path and message has passed through filter.
// Parsing removes quotes and escapes, so a summary may spell out text that a redaction of its body did not find.
func (x *Index) WithFilteredText(filter func(string) string) *Index {
	filtered := &Index{entries: make(map[string][]entry, len(x.entries)), Err: x.Err}
	for agentID, entries := range x.entries {
		entries = slices.Clone(entries)
		for i := range entries {
			if entries[i].summary != nil {
				entries[i].summary = filterSummary(*entries[i].summary, filter)
			}
		}
		filtered.entries[agentID] = entries
	}
	return filtered
}

func filterSummary(summary Summary, filter func(string) string) *Summary {
	summary.Files = slices.Clone(summary.Files)
	summary.Report.Problems = slices.Clone(summary.Report.Problems)
	fields := []*string{&summary.ErrorLine, &summary.Report.FailureSummary, &summary.Report.LastException}
	for i := range summary.Files {
		fields = append(fields, &summary.Files[i])
	}
	for i := range summary.Report.Problems {
		problem := &summary.Report.Problems[i]
		fields = append(fields, &problem.Test, &problem.File, &problem.Message)
	}
	for _, field := range fields {
		*field = filter(*field)
	}
	return &summary
}
