package history

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// StatusLive is the value of [Filter.Status] for the runs that are working or waiting.
const StatusLive = "live"

// UnknownKey is the value of a filter's Directory, Branch or Model for the runs whose logs record none.
const UnknownKey = "(unknown)"

// Statuses returns the accepted values of [Filter.Status].
func Statuses() []string {
	return []string{
		StatusLive, string(run.Running), string(run.Waiting), string(run.Complete),
		string(run.Failed), string(run.Interrupted), string(run.Unfinished),
	}
}

// Filter holds the criteria as the user wrote them. An empty field matches every run.
type Filter struct {
	// Since and Until are each a local date, which is inclusive, or an age such as "7d".
	Since, Until string
	// Project is text that the working directory contains, ignoring case.
	Project string
	// Status is one of [Statuses]. "running" is the status in the log, so it includes "unfinished".
	Status string
	// Directory, Branch and Model are keys of [SpendGroup], or [UnknownKey]. They match exactly.
	Directory, Branch, Model string
	// Failure is a [Failure.Key].
	Failure string
}

// mapParameters returns the field of each URL parameter.
func (f *Filter) mapParameters() map[string]*string {
	return map[string]*string{
		"since": &f.Since, "until": &f.Until, "project": &f.Project, "status": &f.Status,
		"directory": &f.Directory, "branch": &f.Branch, "model": &f.Model, "failure": &f.Failure,
	}
}

// DecodeFilter returns the filter in the parameters of a URL. [Filter.Compile] validates it.
func DecodeFilter(parameters url.Values) Filter {
	var f Filter
	for name, field := range f.mapParameters() {
		*field = parameters.Get(name)
	}
	return f
}

// Encode returns the URL parameters of the fields that are set.
func (f Filter) Encode() url.Values {
	parameters := url.Values{}
	for name, field := range f.mapParameters() {
		if *field != "" {
			parameters.Set(name, *field)
		}
	}
	return parameters
}

// Narrow returns f restricted to the group of grouping that has key. A run or an unknown day leaves it unchanged.
func (f Filter) Narrow(grouping Grouping, key string) Filter {
	switch {
	case grouping == ByProject:
		f.Directory = cmp.Or(key, UnknownKey)
	case grouping == ByBranch:
		f.Branch = cmp.Or(key, UnknownKey)
	case grouping == ByModel:
		f.Model = cmp.Or(key, UnknownKey)
	case grouping == ByDay && key != "":
		f.Since = key
		f.Until = key
	}
	return f
}

// Selector is a valid [Filter] at one time.
type Selector struct {
	filter Filter
	now    run.Time
	zone   Zone
	// since and until are inclusive.
	since, until run.Time
}

// Compile validates f, and resolves its ages relative to now and its dates in zone. Errors show the accepted forms.
func (f Filter) Compile(now run.Time, zone Zone) (*Selector, error) {
	f.Project = strings.ToLower(f.Project)
	f.Status = strings.ToLower(f.Status)
	if f.Status != "" && !slices.Contains(Statuses(), f.Status) {
		return nil, fmt.Errorf("status %q is not one of %s", f.Status, strings.Join(Statuses(), ", "))
	}
	s := &Selector{filter: f, now: now, zone: zone, since: 1, until: run.Forever}
	var err error
	if f.Since != "" {
		if s.since, _, err = s.parseInterval("since", f.Since); err != nil {
			return nil, err
		}
	}
	if f.Until != "" {
		if _, s.until, err = s.parseInterval("until", f.Until); err != nil {
			return nil, err
		}
	}
	if s.since > s.until {
		return nil, fmt.Errorf("since %q is later than until %q", f.Since, f.Until)
	}
	return s, nil
}

// SelectAll returns the selector of the empty filter, with dates in UTC.
func SelectAll() *Selector { return &Selector{zone: NewZone(time.UTC), since: 1, until: run.Forever} }

var ageUnits = map[string]time.Duration{"m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour}

// parseInterval returns the first and the last instant of text, which are equal for an age.
func (s *Selector) parseInterval(parameterName, text string) (first, last run.Time, err error) {
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return max(s.zone.findDayStart(date), 1), s.zone.findDayStart(date.AddDate(0, 0, 1)) - 1, nil
	}
	unit, hasUnit := ageUnits[text[len(text)-1:]]
	count, err := strconv.ParseUint(text[:len(text)-1], 10, 32)
	if !hasUnit || err != nil {
		return 0, 0, fmt.Errorf(
			"%s %q is neither a date (YYYY-MM-DD, such as %s) nor an age (such as 30m, 12h, 7d or 2w)",
			parameterName, text, s.zone.FormatDate(s.now),
		)
	}
	instant := max(s.now-run.Time(count)*run.Time(unit.Milliseconds()), 1)
	return instant, instant, nil
}

// Period returns the first and the last selected instant. Without a bound, they are 1 and [run.Forever].
func (s *Selector) Period() (since, until run.Time) { return s.since, s.until }

// Select returns the summaries that match, in their order.
func (s *Selector) Select(summaries []*Summary) []*Summary {
	return slices.DeleteFunc(slices.Clone(summaries), func(summary *Summary) bool { return !s.Matches(summary) })
}

// Matches reports whether a list shows summary. A run is in a period if it started, ended or sent a request in it.
func (s *Selector) Matches(summary *Summary) bool {
	if summary.IsInternal || !s.matchesAttributes(summary) {
		return false
	}
	if s.filter.Model == "" && (s.includesTime(summary.Start) || s.includesTime(summary.End)) {
		return true
	}
	for i := range summary.Spend {
		if s.includesBucket(&summary.Spend[i]) {
			return true
		}
	}
	return false
}

// matchesAttributes tests the criteria that apply to a whole run.
func (s *Selector) matchesAttributes(summary *Summary) bool {
	f := &s.filter
	hasFailure := func(failure Failure) bool { return failure.Key == f.Failure }
	return s.matchesStatus(summary) &&
		matchesKey(f.Directory, summary.Cwd) &&
		matchesKey(f.Branch, summary.Branch) &&
		(f.Project == "" || strings.Contains(strings.ToLower(summary.Cwd), f.Project)) &&
		(f.Failure == "" || slices.ContainsFunc(summary.Failures, hasFailure))
}

func (s *Selector) matchesStatus(summary *Summary) bool {
	if s.filter.Status == StatusLive {
		return summary.IsLiveAt(s.now)
	}
	expected := run.Status(s.filter.Status)
	return expected == "" || expected == summary.Status || expected == summary.StatusAt(s.now)
}

func matchesKey(expected, key string) bool {
	return expected == "" || expected == cmp.Or(key, UnknownKey)
}

func (s *Selector) hasPeriod() bool { return s.filter.Since != "" || s.filter.Until != "" }

func (s *Selector) includesTime(t run.Time) bool {
	return !s.hasPeriod() || s.since <= t && t <= s.until
}

func (s *Selector) includesBucket(bucket *SpendBucket) bool {
	return s.includesTime(bucket.Time) && matchesKey(s.filter.Model, bucket.Model)
}
