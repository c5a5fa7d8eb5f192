package history

import (
	"github.com/agentic-workflow-viewer/awv/app/codec"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// CodeSummary encodes or decodes every field of a summary. Decoding allocates it.
func CodeSummary(c *codec.Codec, summary **Summary) {
	if c.IsDecoding() {
		*summary = new(Summary)
	}
	s := *summary
	for _, text := range [...]*string{
		&s.ID, &s.Format, &s.Title, &s.Cwd, &s.Branch, &s.StatusReason, &s.Progress, &s.CurrentCall, &s.Badge,
	} {
		codec.String(c, text)
	}
	codec.String(c, &s.Status)
	for _, timestamp := range [...]*run.Time{&s.StatusTime, &s.Start, &s.End, &s.LastWrite} {
		codec.Int(c, timestamp)
	}
	codec.Int(c, &s.ActiveTime)
	for i := range s.Activity {
		codec.Int(c, &s.Activity[i])
	}
	for _, count := range [...]*int{&s.AgentCount, &s.FailedAgentCount, &s.CallCount, &s.ErrorCount} {
		codec.Int(c, count)
	}
	codec.Slice(c, &s.Failures, codeFailure)
	codec.Bytes(c, &s.Requests)
	codeUsage(c, &s.Usage)
	codec.Slice(c, &s.Spend, codeSpendBucket)
	codec.Slice(c, &s.Notices, codec.String)
	codec.Flags(
		c, &s.IsIncomplete, &s.MayIncludeInheritedTokens, &s.IsInternal, &s.HasWorkflows, &s.HasExited, &s.IsDeleted,
	)
}

func codeFailure(c *codec.Codec, failure *Failure) {
	codec.String(c, &failure.Key)
	codec.String(c, &failure.Cause)
	codec.Int(c, &failure.CallCount)
}

func codeSpendBucket(c *codec.Codec, bucket *SpendBucket) {
	codec.Int(c, &bucket.Time)
	codec.String(c, &bucket.Model)
	codeUsage(c, &bucket.Usage)
}

func codeUsage(c *codec.Codec, usage *run.Usage) {
	codec.Int(c, &usage.RequestCount)
	codeTokens(c, &usage.Tokens)
	codec.Float(c, &usage.USD)
	codec.Int(c, &usage.UnpricedCount)
}

func codeTokens(c *codec.Codec, tokens *run.Tokens) {
	codec.Int(c, &tokens.Input)
	codec.Int(c, &tokens.CacheRead)
	codec.Int(c, &tokens.CacheWrite)
	codec.Int(c, &tokens.CacheWrite1h)
	codec.Int(c, &tokens.Output)
}
