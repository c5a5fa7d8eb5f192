package overview

import (
	"time"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

const (
	minBinCount = 7
	maxBinCount = 62
)

// SpendBin is the usage of consecutive days.
type SpendBin struct {
	// FirstDate and LastDate are inclusive, in the form of [history.Filter.Since].
	FirstDate, LastDate string
	// Label is short enough for an axis, and Title names the days in full.
	Label, Title string
	Usage        run.Usage
}

// binUnit is a calendar unit.
type binUnit struct {
	maxDayCount              int
	labelLayout, titleLayout string
	findStart                func(date time.Time) time.Time
	years, months, days      int
}

func listBinUnits() []binUnit {
	keepDate := func(date time.Time) time.Time { return date }
	findMonday := func(date time.Time) time.Time { return date.AddDate(0, 0, -(int(date.Weekday())+6)%7) }
	findMonthStart := func(date time.Time) time.Time { return date.AddDate(0, 0, 1-date.Day()) }
	findYearStart := func(date time.Time) time.Time { return date.AddDate(0, 0, 1-date.YearDay()) }
	const dayLayout, weekLayout = "Mon 2 Jan 2006", "Week of 2 Jan 2006"
	return []binUnit{
		{maxDayCount: minBinCount + 1, labelLayout: "Mon", titleLayout: dayLayout, findStart: keepDate, days: 1},
		{maxDayCount: maxBinCount, labelLayout: "2 Jan", titleLayout: dayLayout, findStart: keepDate, days: 1},
		{maxDayCount: 7 * 40, labelLayout: "2 Jan", titleLayout: weekLayout, findStart: findMonday, days: 7},
		{
			maxDayCount: 30 * maxBinCount, labelLayout: "Jan 2006", titleLayout: "January 2006",
			findStart: findMonthStart, months: 1,
		},
		{labelLayout: "2006", titleLayout: "2006", findStart: findYearStart, years: 1},
	}
}

// BinSpend sums days, which are the groups of [history.ByDay], by day, week, month or year, whichever fits a chart.
// The bins cover all days, and the local dates of since and until unless those are zero.
func BinSpend(days []history.SpendGroup, since, until time.Time) []SpendBin {
	if len(days) > 0 && days[0].Key == "" {
		days = days[1:]
	}
	if len(days) == 0 {
		return nil
	}
	first, _ := time.Parse(time.DateOnly, days[0].Key) // A key that is not empty is a date.
	last, _ := time.Parse(time.DateOnly, days[len(days)-1].Key)
	if !until.IsZero() && truncateToDate(until).After(last) {
		last = truncateToDate(until)
	}
	if !since.IsZero() && truncateToDate(since).Before(first) {
		first = truncateToDate(since)
	}
	if since.IsZero() && countDays(first, last) < minBinCount {
		first = last.AddDate(0, 0, 1-minBinCount)
	}
	unit := chooseBinUnit(countDays(first, last) + 1)
	var bins []SpendBin
	for start := unit.findStart(first); !start.After(last); {
		next := start.AddDate(unit.years, unit.months, unit.days)
		bin := SpendBin{
			FirstDate: start.Format(time.DateOnly),
			LastDate:  next.AddDate(0, 0, -1).Format(time.DateOnly),
			Label:     start.Format(unit.labelLayout),
			Title:     start.Format(unit.titleLayout),
		}
		for len(days) > 0 && days[0].Key <= bin.LastDate {
			bin.Usage = bin.Usage.Plus(days[0].Usage)
			days = days[1:]
		}
		bins = append(bins, bin)
		start = next
	}
	return bins
}

func chooseBinUnit(dayCount int) binUnit {
	units := listBinUnits()
	for _, unit := range units {
		if dayCount <= unit.maxDayCount {
			return unit
		}
	}
	return units[len(units)-1]
}
