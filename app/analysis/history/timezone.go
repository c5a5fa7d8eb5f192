package history

import (
	"sort"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/run"
)

// quarterHour divides every UTC offset.
const quarterHour = run.Time(15 * time.Minute / time.Millisecond)

// Zone converts a timestamp to the user's local time.
type Zone func(run.Time) time.Time

// NewZone returns the [Zone] of location.
func NewZone(location *time.Location) Zone {
	return func(t run.Time) time.Time { return t.UTC().In(location) }
}

// FormatDate returns the local date of t, such as "2027-01-02".
func (z Zone) FormatDate(t run.Time) string { return z(t).Format(time.DateOnly) }

// findDayStart returns the first instant of the local day whose date is that of utcMidnight.
// It searches, because a day does not start at midnight if daylight saving time skips that hour.
func (z Zone) findDayStart(utcMidnight time.Time) run.Time {
	const maxOffsetQuarters = 15 * 4
	earliest := run.TimeOf(utcMidnight) - maxOffsetQuarters*quarterHour
	quarterIndex := sort.Search(2*maxOffsetQuarters, func(i int) bool {
		year, month, day := z(earliest + run.Time(i)*quarterHour).Date()
		return !time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Before(utcMidnight)
	})
	return earliest + run.Time(quarterIndex)*quarterHour
}

// dateCache formats local dates. It calls zone, which in a browser calls JavaScript, about once per day.
type dateCache struct {
	zone Zone
	// daysByUTCDay lists the known local days that overlap each UTC day.
	daysByUTCDay map[run.Time][]localDay
}

type localDay struct {
	date       string
	start, end run.Time
}

func (c *dateCache) formatDate(t run.Time) string {
	utcDay := t / (24 * 4 * quarterHour)
	for _, day := range c.daysByUTCDay[utcDay] {
		if day.start <= t && t < day.end {
			return day.date
		}
	}
	year, month, dayOfMonth := c.zone(t).Date()
	utcMidnight := time.Date(year, month, dayOfMonth, 0, 0, 0, 0, time.UTC)
	day := localDay{
		date:  utcMidnight.Format(time.DateOnly),
		start: c.zone.findDayStart(utcMidnight),
		end:   c.zone.findDayStart(utcMidnight.AddDate(0, 0, 1)),
	}
	if c.daysByUTCDay == nil {
		c.daysByUTCDay = map[run.Time][]localDay{}
	}
	c.daysByUTCDay[utcDay] = append(c.daysByUTCDay[utcDay], day)
	return day.date
}
