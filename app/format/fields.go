package format

import (
	"unsafe"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// MaxPathSize limits the size in bytes of a path that is read from a record.
const MaxPathSize = 4096

// ReadLine returns the start of a string value as a single line, for an event's Title or Result.
func ReadLine(value jsonl.Value) string {
	var buffer [256]byte
	head := value.HeadInto(buffer[:], textfmt.MaxLineSize+40)
	// SingleLine returns a valid UTF-8 copy, so head needs no copy of its own.
	return textfmt.SingleLine(unsafe.String(unsafe.SliceData(head), len(head)))
}

// ReadCount reads a token count and applies [LimitCount].
func ReadCount(value jsonl.Value) int64 { return LimitCount(value.ParseEmbedded().Int()) }

// LimitCount returns 0 for a negative or implausibly large count, so that sums cannot overflow.
func LimitCount(count int64) int64 {
	const countLimit = 1 << 44
	if count > 0 && count < countLimit {
		return count
	}
	return 0
}

// ReadUSD reads a cost. It returns 0 for a negative or implausibly large value, so that sums stay finite.
func ReadUSD(value jsonl.Value) float64 {
	const costLimit = 1e9
	if usd := value.ParseEmbedded().Float(); usd > 0 && usd < costLimit {
		return usd
	}
	return 0
}

// StringInterner stores one copy of each string that a log repeats, such as tool and model names.
type StringInterner map[string]string

// Intern returns [ReadLine] of value. It allocates only for the first occurrence.
func (s StringInterner) Intern(value jsonl.Value) string {
	text, ok := s[string(value.Bytes())]
	if !ok {
		text = ReadLine(value)
		s[text] = text
	}
	return text
}
