package retry

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
)

// maxDelay prevents a header's value from overflowing a Duration.
const maxDelay = 365 * 24 * time.Hour

// ParseRetryAfter parses a Retry-After header, in seconds or as an HTTP date. It returns nil if value is invalid.
func ParseRetryAfter(value string) *time.Duration {
	for _, layout := range []string{time.RFC1123, time.RFC850, time.ANSIC} {
		if date, err := time.Parse(layout, value); err == nil {
			return new(min(max(time.Until(date), 0), maxDelay))
		}
	}
	return ParseDelay(value, time.Second)
}

// ParseDelay parses a non-negative decimal number of units. It returns nil if value is invalid.
func ParseDelay(value string, unit time.Duration) *time.Duration {
	count, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	isNumber := err == nil || errors.Is(err, strconv.ErrRange)
	if !isNumber || math.IsNaN(count) || count < 0 {
		return nil
	}
	return new(time.Duration(min(count*float64(unit), float64(maxDelay))))
}
