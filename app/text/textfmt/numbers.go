package textfmt

import (
	"fmt"
	"strconv"
	"time"
)

// Duration formats d in its two largest units, such as "3m 05s".
func Duration(d time.Duration) string {
	d = d.Round(100 * time.Millisecond)
	seconds := int(d.Round(time.Second).Seconds())
	switch {
	case d < 9950*time.Millisecond:
		return strconv.FormatFloat(max(d.Seconds(), 0), 'f', 1, 64) + "s"
	case seconds < 60:
		return strconv.Itoa(seconds) + "s"
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	case seconds < 48*3600:
		return fmt.Sprintf("%dh %02dm", seconds/3600, seconds/60%60)
	}
	return fmt.Sprintf("%dd %02dh", seconds/86400, seconds/3600%24)
}

// Clock formats d like the position of a media player, such as "14:20".
func Clock(d time.Duration) string {
	seconds := int(max(d, 0).Round(time.Second).Seconds())
	if seconds < 3600 {
		return fmt.Sprintf("%02d:%02d", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// Number formats a count with thousands separators, such as "12,345".
func Number[N ~int | ~int64](count N) string {
	digits := strconv.FormatInt(int64(count), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// CompactNumber formats a count with a unit suffix, such as "1.9M".
func CompactNumber(count int64) string {
	value := float64(count)
	units := []string{"", "k", "M", "B"}
	for value >= 999.5 && len(units) > 1 {
		value /= 1000
		units = units[1:]
	}
	if value < 9.95 && count >= 1000 {
		return strconv.FormatFloat(value, 'f', 1, 64) + units[0]
	}
	return strconv.FormatFloat(value, 'f', 0, 64) + units[0]
}

// Bytes formats a byte count, such as "12 MB".
func Bytes(count int64) string {
	switch {
	case count >= 1e9:
		return fmt.Sprintf("%.1f GB", float64(count)/1e9)
	case count >= 1e6:
		return fmt.Sprintf("%.0f MB", float64(count)/1e6)
	}
	return fmt.Sprintf("%d kB", (count+999)/1000)
}

// Count formats a count with its noun, such as "1 agent" or "9 agents".
func Count(count int, noun string) string { return Number(count) + " " + Plural(count, noun) }

// Plural returns noun in the singular if count is 1, and in the plural otherwise.
func Plural(count int, noun string) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// USD formats an amount in dollars and cents.
func USD(usd float64) string {
	if usd > 0 && usd < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Join concatenates the nonempty parts, separated by middle dots.
func Join(parts ...string) string {
	joined := ""
	for _, part := range parts {
		if joined != "" && part != "" {
			joined += " · "
		}
		joined += part
	}
	return joined
}
