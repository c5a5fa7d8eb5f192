package format

import (
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// alternativeLayouts are the timestamp layouts of scripts and databases that rewrite logs.
var alternativeLayouts = [...]string{
	"2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
}

// TimeFromMillis converts Unix milliseconds. It returns 0, meaning unknown, outside the years 1970 to 2200.
func TimeFromMillis(millis int64) run.Time {
	const year2200 = 7_258_118_400_000
	if millis < 0 || millis > year2200 {
		return 0
	}
	return run.Time(millis)
}

// ReadTimestamp reads an ISO 8601 time, which defaults to UTC, or a Unix time. It returns 0 for any other value.
func ReadTimestamp(value jsonl.Value) run.Time {
	if timestamp, ok := parseCanonicalTimestamp(value.Raw()); ok {
		return timestamp
	}
	if value.Kind() == jsonl.Number {
		return convertUnixTime(value.Float())
	}
	text := value.Bytes()
	if len(text) == 0 {
		return 0
	}
	var parsed time.Time
	if parsed.UnmarshalText(text) == nil {
		return TimeFromMillis(parsed.UnixMilli())
	}
	for _, layout := range alternativeLayouts {
		if parsed, err := time.Parse(layout, strings.Replace(string(text), " ", "T", 1)); err == nil {
			return TimeFromMillis(parsed.UnixMilli())
		}
	}
	return 0
}

// convertUnixTime accepts seconds or milliseconds. Their ranges for the years 2001 to 2200 do not overlap.
func convertUnixTime(number float64) run.Time {
	const year2001Millis = 1e12
	millis := number
	if number < year2001Millis {
		millis *= 1000
	}
	if millis < year2001Millis || millis > 10*year2001Millis {
		return 0
	}
	return TimeFromMillis(int64(millis))
}

// parseCanonicalTimestamp is the fast path for the layout that both CLIs write on every line.
// In wasm, it is five times as fast as package time. raw includes the quotes.
func parseCanonicalTimestamp(raw []byte) (run.Time, bool) {
	const layout = `"2006-01-02T15:04:05.000Z"`
	if len(raw) != len(layout) {
		return 0, false
	}
	hasDateSeparators := raw[5] == '-' && raw[8] == '-' && raw[11] == 'T'
	hasTimeSeparators := raw[14] == ':' && raw[17] == ':' && raw[20] == '.' && raw[24] == 'Z'
	if raw[1] != '2' || !hasDateSeparators || !hasTimeSeparators {
		return 0, false
	}
	isValid := true
	parseTwoDigits := func(index, maxValue int) int {
		value := int(raw[index]-'0')*10 + int(raw[index+1]-'0')
		isValid = isValid && raw[index+1]-'0' < 10 && value <= maxValue
		return value
	}
	year := 100*parseTwoDigits(1, 21) + parseTwoDigits(3, 99)
	month := parseTwoDigits(6, 12)
	day := parseTwoDigits(9, 31)
	secondOfDay := (parseTwoDigits(12, 23)*60+parseTwoDigits(15, 59))*60 + parseTwoDigits(18, 59)
	millis := parseTwoDigits(21, 99)*10 + parseTwoDigits(22, 99)%10
	if !isValid || month == 0 || day == 0 {
		return 0, false
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return run.Time(midnight.UnixMilli()) + run.Time(secondOfDay*1000+millis), true
}
