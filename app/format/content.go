package format

import (
	"bytes"
	"math"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

const (
	// ImageSize is the size of a text with as many tokens as a typical image, whose base64 length is irrelevant.
	ImageSize = 6000
	// minImageLength is the length of a string from which it is checked for inline image data.
	minImageLength = 512
)

// MeasureContent returns the size of value for [run.Event.InputSize] or OutputSize: the total length of its strings
// and numbers, with [ImageSize] for each inline image. The result is at least 1, because 0 means not measured.
func MeasureContent(value jsonl.Value) int32 { return ClampContentSize(measureValue(value)) }

// ClampContentSize converts a length in bytes to a value for [run.Event.InputSize] or OutputSize.
func ClampContentSize(length int) int32 { return int32(min(max(length, 1), math.MaxInt32)) }

func measureValue(value jsonl.Value) int {
	size := 0
	switch value.Kind() {
	case jsonl.Object:
		for _, field := range value.Fields() {
			size += measureValue(field)
		}
	case jsonl.Array:
		for _, item := range value.Items() {
			size += measureValue(item)
		}
	default:
		size = len(value.Raw())
		if size >= minImageLength && isInlineImage(value.Raw()) {
			return ImageSize
		}
	}
	return size
}

// isInlineImage reports whether the JSON string raw is a data URL, or a PNG, JPEG, GIF, WebP or PDF file in base64.
func isInlineImage(raw []byte) bool {
	for _, prefix := range [...]string{`"data:image`, `"iVBORw0K`, `"/9j/`, `"R0lGOD`, `"UklGR`, `"JVBERi0`} {
		if bytes.HasPrefix(raw, []byte(prefix)) {
			return true
		}
	}
	return false
}
