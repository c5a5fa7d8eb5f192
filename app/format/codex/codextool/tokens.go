package codextool

import (
	"errors"
	"fmt"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// ReadTokens reads the token counts of usage. Its input_tokens field includes cache reads and writes, so those are
// subtracted.
func ReadTokens(usage jsonl.Value) run.Tokens {
	tokens := run.Tokens{
		CacheRead:  format.ReadCount(usage.Get("cached_input_tokens")),
		CacheWrite: format.ReadCount(usage.Get("cache_write_input_tokens")),
		Output:     format.ReadCount(usage.Get("output_tokens")),
	}
	tokens.Input = max(format.ReadCount(usage.Get("input_tokens"))-tokens.CacheRead-tokens.CacheWrite, 0)
	return tokens
}

// ValidateUsage returns an error if the input or output token count of usage is unknown.
// An absent or empty usage is valid and has no tokens.
func ValidateUsage(usage jsonl.Value) error {
	for _, key := range [...]string{"input_tokens", "output_tokens"} {
		count := usage.Get(key)
		if count.Kind() != jsonl.Missing && count.ParseEmbedded().Kind() != jsonl.Number {
			return fmt.Errorf("%s is not a number, so the token counts of this record are unknown", key)
		}
	}
	if usage.Get("output_tokens").Exists() && !usage.Get("input_tokens").Exists() {
		return errors.New("input_tokens is missing, so the token counts of this record are unknown")
	}
	return nil
}
