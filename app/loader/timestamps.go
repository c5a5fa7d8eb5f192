package loader

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	// minClockJump is the smallest step between two records that can indicate a wrong system clock.
	// Real logs are out of order by up to a few minutes.
	minClockJump = 10 * time.Minute
	// maxClockSkew is how far a record may precede the one before it and still continue its timeline.
	maxClockSkew = time.Minute
	// maxSessionPause is the longest plausible pause before the last records of a source.
	maxSessionPause = 2 * 365 * 24 * time.Hour
	// minPlausibleYear excludes the timestamps of a system clock that was never set.
	minPlausibleYear = 2020
	// maxOutlierRecords is the maximum number of consecutive records whose timestamps count as outliers.
	maxOutlierRecords = 8
	// maxOutliers bounds the outliers that are corrected in one source.
	maxOutliers = 100
)

// outlier is a few consecutive records whose timestamps are far ahead of the records around them.
type outlier struct {
	line       int
	timestamps []run.Time
	// previous is the timestamp before the records, or 0 at the start of the source; next is the one after them.
	previous, next run.Time
	// confirmed holds the earlier outliers that these records confirmed. They are restored if these are outliers too.
	confirmed []outlier
}

// outlierDetector finds the outliers of one source. The event times of an agent are monotonic,
// so one outlier would otherwise set the time of all later events.
type outlierDetector struct {
	previous run.Time
	// candidate holds the records since the last jump forward.
	candidate outlier
	outliers  []outlier
}

func (d *outlierDetector) add(line int, timestamp run.Time) {
	if timestamp == 0 {
		return
	}
	step := timestamp.Sub(d.previous)
	confirmed := d.removeConfirmed(timestamp, step)
	switch {
	case step > minClockJump:
		d.candidate = outlier{line: line, timestamps: []run.Time{timestamp}, previous: d.previous, confirmed: confirmed}
	case len(d.candidate.timestamps) == 0:
	case step < -minClockJump:
		d.resolveCandidate(timestamp)
	case len(d.candidate.timestamps) < maxOutlierRecords:
		d.candidate.timestamps = append(d.candidate.timestamps, timestamp)
	default:
		d.candidate = outlier{}
	}
	d.previous = timestamp
}

// listOutliers returns the outliers so far. No later record can contradict the last records of a source,
// so they are included only if they follow an implausible pause.
func (d *outlierDetector) listOutliers() []outlier {
	last := d.candidate
	if len(last.timestamps) == 0 || last.previous.UTC().Year() < minPlausibleYear {
		return d.outliers
	}
	if last.timestamps[0].Sub(last.previous) <= maxSessionPause {
		return d.outliers
	}
	return slices.Concat(d.outliers, last.confirmed, []outlier{last})
}

// removeConfirmed removes and returns the outliers that timestamp confirms.
func (d *outlierDetector) removeConfirmed(timestamp run.Time, step time.Duration) []outlier {
	var confirmed []outlier
	d.outliers = slices.DeleteFunc(d.outliers, func(o outlier) bool {
		isConfirmed := o.isConfirmedBy(timestamp, step)
		if isConfirmed {
			confirmed = append(confirmed, o)
		}
		return isConfirmed
	})
	return confirmed
}

// resolveCandidate accepts the candidate as an outlier if next continues the timeline from before it.
func (d *outlierDetector) resolveCandidate(next run.Time) {
	continuesTimeline := next.Sub(d.candidate.previous) >= -maxClockSkew
	if continuesTimeline && len(d.outliers)+len(d.candidate.confirmed) < maxOutliers {
		d.outliers = append(d.outliers, d.candidate.confirmed...)
		d.candidate.confirmed = nil
		d.candidate.next = next
		d.outliers = append(d.outliers, d.candidate)
	}
	d.candidate = outlier{}
}

// isConfirmedBy reports whether a later timestamp shows that the outlier's own were right.
// That is a resume or fork, which writes a new record, then old history, and then continues.
func (o outlier) isConfirmedBy(timestamp run.Time, step time.Duration) bool {
	distance := timestamp.Sub(o.timestamps[0])
	if o.previous == 0 {
		return distance >= -maxClockSkew
	}
	return step > minClockJump && distance >= -maxClockSkew && distance < minClockJump
}

func (o outlier) toProblem(path string) Problem {
	message := fmt.Sprintf("timestamp %s is ahead of the records around it and was ignored",
		o.timestamps[0].UTC().Format(time.RFC3339))
	return Problem{File: path, Line: o.line, Message: message}
}

// correctTimestamps replaces each thread that was read from s by a copy without the timestamps of its outliers.
func (s *Source) correctTimestamps(threads []*run.Thread) {
	outliers := s.outlierDetector.listOutliers()
	if len(outliers) == 0 {
		return
	}
	corrections := map[run.Time]run.Time{}
	for _, o := range outliers {
		for _, timestamp := range o.timestamps {
			corrections[timestamp] = cmp.Or(o.previous, o.next)
		}
	}
	for i, thread := range threads {
		if slices.ContainsFunc(thread.Events, func(event run.Event) bool { return event.InputRef.Source == s.id }) {
			threads[i] = applyCorrections(*thread, corrections)
		}
	}
}

func applyCorrections(thread run.Thread, corrections map[run.Time]run.Time) *run.Thread {
	correct := func(timestamp *run.Time) { *timestamp = cmp.Or(corrections[*timestamp], *timestamp) }
	thread.Events = slices.Clone(thread.Events)
	for i := range thread.Events {
		event := &thread.Events[i]
		correct(&event.Time)
		if corrections[event.End] != 0 {
			event.End = 0 // The call's duration is unknown.
		}
	}
	thread.Requests = slices.Clone(thread.Requests)
	for i := range thread.Requests {
		correct(&thread.Requests[i].Time)
	}
	thread.Statuses = slices.Clone(thread.Statuses)
	for i := range thread.Statuses {
		correct(&thread.Statuses[i].Time)
	}
	return &thread
}
