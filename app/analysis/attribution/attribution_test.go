package attribution_test

import (
	"math"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/attribution"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

// priceRequest charges, per 1,000 tokens, $1 for input, $0.10 for a cache read, $2 for a cache write and $5 for
// output, and $3 per search. The model "new" has no price.
func priceRequest(request run.Request) (float64, bool) {
	if request.ReportedUSD > 0 {
		return request.ReportedUSD, true
	}
	tokens := request.Tokens
	usd := float64(tokens.Input) + 0.1*float64(tokens.CacheRead) + 2*float64(tokens.CacheWrite) + 5*float64(tokens.Output)
	return usd/1000 + 3*float64(request.WebSearches), request.Model != "new"
}

func estimate(t *testing.T, agents ...*runtest.Agent) (*run.Run, *attribution.Attribution) {
	t.Helper()
	var threads []*run.Thread
	for _, agent := range agents {
		threads = append(threads, &agent.Thread)
	}
	r := run.Reduce(t.Context(), threads, priceRequest)[0]
	return r, attribution.Estimate(t.Context(), r)
}

// session builds a thread with one event or request per second. Sizes are in tokens of 4 bytes.
type session struct {
	*runtest.Agent
	second int
}

// newSession returns a session whose event 0 is a prompt of 200 tokens.
func newSession() *session {
	s := &session{Agent: runtest.NewRoot()}
	s.Events[0].InputSize = 4 * 200
	return s
}

func (s *session) addEvent(kind run.Kind, tokens int32) *session {
	s.second++
	s.WithEvent(s.second, run.Event{Kind: kind, InputSize: 4 * tokens})
	return s
}

func (s *session) addCall(action run.Action, inputTokens, resultTokens int32) *session {
	s.second++
	s.Call(s.second, s.second, action, "title")
	s.Events[len(s.Events)-1].InputSize = 4 * inputTokens
	s.Events[len(s.Events)-1].OutputSize = 4 * resultTokens
	return s
}

func (s *session) addRequest(cacheRead, cacheWrite, output int64) *session {
	s.second++
	s.WithRequest(s.second, "model", run.Tokens{CacheRead: cacheRead, CacheWrite: cacheWrite, Output: output})
	return s
}

// newCommandSession returns a session with a system prompt of 1,800 tokens, and a command at event 1 with
// arguments of 40 tokens and a result of 8,000 that is sent once.
func newCommandSession() *session {
	s := newSession().addCall(run.ActionCommand, 40, 8000).addRequest(0, 2000, 40)
	return s.addEvent(run.KindAnswer, 80).addRequest(2000, 8040, 80)
}

func assertNear(t *testing.T, name string, actual, expected float64) {
	t.Helper()
	if math.IsNaN(actual) || math.Abs(actual-expected) > 1e-6*max(1, expected) {
		t.Errorf("%s = %v, expected %v", name, actual, expected)
	}
}

func assertCauses(t *testing.T, result *attribution.Attribution, expected map[attribution.Cause]float64) {
	t.Helper()
	for _, share := range result.ByCause {
		assertNear(t, share.Cause.String(), share.USD, expected[share.Cause])
	}
}

func assertContent(t *testing.T, result *attribution.Attribution, eventIndex int32, tokens int64, requestCount int) {
	t.Helper()
	content := result.Content(run.EventID{Event: eventIndex})
	if content.Tokens != tokens || content.RequestCount != requestCount {
		t.Errorf("event %d has %d tokens in %d requests, expected %d in %d",
			eventIndex, content.Tokens, content.RequestCount, tokens, requestCount)
	}
}

func TestEstimate_ChargesContentInEveryLaterRequest(t *testing.T) {
	s := newCommandSession().addEvent(run.KindPrompt, 120).addEvent(run.KindAnswer, 8).addRequest(10_040, 200, 8)
	r, result := estimate(t, s.Agent)
	assertCauses(t, result, map[attribution.Cause]float64{
		attribution.SystemPrompt:  1.8 * (2 + 0.1 + 0.1),
		attribution.Prompts:       0.2*(2+0.1+0.1) + 0.12*2,
		attribution.CommandOutput: 8 * (2 + 0.1),
		attribution.ModelOutput:   0.04*(5+2+0.1) + 0.08*(5+2) + 0.008*5,
	})
	assertContent(t, result, 1, 8040, 2)
	assertContent(t, result, 4, 8, 0)
	ranked := result.RankContent(2)
	if len(ranked) != 2 || ranked[0].Event.Event != 1 || ranked[0].Cause != attribution.CommandOutput {
		t.Fatalf("ranked content = %+v, expected 2 rows, the command first", ranked)
	}
	assertNear(t, "cost of the command", ranked[0].USD, 8*(2+0.1)+0.04*(5+2+0.1))
	sample := result.ContextSamples(r.Agents[0])[1]
	expectedTokens := [attribution.CauseCount]float32{1800, 200, 40, 0, 8000}
	if sample.Tokens != expectedTokens || sample.EventIndex != 1 {
		t.Errorf("second sample = %+v, expected tokens %v and event 1", sample, expectedTokens)
	}
}

func TestEstimate_DividesGrowthBySize(t *testing.T) {
	s := newSession().addCall(run.ActionRead, 40, 3000).addCall(run.ActionSearch, 40, 1000).addRequest(0, 2000, 80)
	_, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(2000, 6080, 8).Agent)
	assertNear(t, "file reads", result.ByCause[attribution.FileReads].USD, 4.5*2)
	assertNear(t, "other tools", result.ByCause[attribution.OtherTools].USD, 1.5*2)
}

func TestEstimate_AttributesImpossibleGrowthToSystemPrompt(t *testing.T) {
	s := newSession().addCall(run.ActionCommand, 40, 8).addRequest(0, 2000, 40)
	_, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(2000, 30_072, 8).Agent)
	assertContent(t, result, 1, 40+32, 1)
	assertNear(t, "system prompt", result.ByCause[attribution.SystemPrompt].USD, 1.8*2.1+30*2)
}

func TestEstimate_AttributesHiddenThinkingToModelOutput(t *testing.T) {
	s := newSession().addEvent(run.KindThinking, 8).addCall(run.ActionCommand, 120, 1000).addRequest(0, 2000, 5160)
	_, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(2000, 6160, 8).Agent)
	assertContent(t, result, 1, 5000, 1)
	assertContent(t, result, 2, 160+1000, 1)
}

func TestEstimate_IgnoresPlaceholderOutputCount(t *testing.T) {
	s := newSession().addCall(run.ActionEdit, 4000, 8).addRequest(0, 2000, 1)
	_, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(2000, 4008, 8).Agent)
	assertContent(t, result, 1, 4008, 1)
	assertNear(t, "other tools", result.ByCause[attribution.OtherTools].USD, 0.008*2)
}

func TestEstimate_SeparatesCacheMissSurcharge(t *testing.T) {
	s := newCommandSession().addEvent(run.KindPrompt, 120).addEvent(run.KindAnswer, 8).addRequest(1800, 8440, 8)
	_, result := estimate(t, s.Agent)
	if len(result.CacheMisses) != 1 || result.CacheMisses[0].Tokens != 8240 || result.CacheMisses[0].RequestIndex != 2 {
		t.Fatalf("cache misses = %+v, expected 8,240 tokens in request 2", result.CacheMisses)
	}
	assertNear(t, "cache misses", result.ByCause[attribution.CacheMisses].USD, 8.24*(2-0.1))
	assertNear(t, "command output", result.ByCause[attribution.CommandOutput].USD, 8*(2+0.1))
}

func TestEstimate_ReportsNoMissWithoutCache(t *testing.T) {
	s := newCommandSession()
	for i := range s.Requests {
		s.Requests[i].Tokens = run.Tokens{Input: s.Requests[i].Tokens.Context(), Output: s.Requests[i].Tokens.Output}
	}
	_, result := estimate(t, s.Agent)
	assertNear(t, "cache misses", result.ByCause[attribution.CacheMisses].USD, 0)
	assertNear(t, "system prompt", result.ByCause[attribution.SystemPrompt].USD, 1.8*2)
}

func TestEstimate_StopsChargingAtCompaction(t *testing.T) {
	usageBeforeEvent := newCommandSession().addRequest(10_040, 80, 0).addEvent(run.KindCompaction, 8)
	usageAfterEvent := newCommandSession().addEvent(run.KindCompaction, 8).addRequest(10_040, 80, 0)
	for _, s := range []*session{usageBeforeEvent, usageAfterEvent} {
		s.addEvent(run.KindPrompt, 200).addEvent(run.KindAnswer, 8).addRequest(0, 3000, 8)
		r, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(3000, 8, 8).Agent)
		assertContent(t, result, 1, 8040, 2)
		assertContent(t, result, 3, 1000, 2)
		assertNear(t, "cache misses", result.ByCause[attribution.CacheMisses].USD, 0)
		compaction := attribution.FindCompactions(r.Agents[0])[0]
		if compaction.TokensBefore != 10_120 || compaction.TokensAfter != 3000 {
			t.Errorf("compaction = %+v, expected 10,120 tokens before and 3,000 after", compaction)
		}
	}
}

func TestEstimate_ShrinksToolResultsWithoutCompaction(t *testing.T) {
	_, result := estimate(t, newCommandSession().addEvent(run.KindAnswer, 8).addRequest(4040, 80, 8).Agent)
	assertNear(t, "command output", result.ByCause[attribution.CommandOutput].USD, 8*2+2*0.1)
	assertNear(t, "cost of the command", result.Content(run.EventID{Event: 1}).USD, 8*2+2*0.1+0.04*(5+2+0.1))
}

func TestEstimate_AssignsScriptStepsToTheRequestOfTheirScript(t *testing.T) {
	s := newSession().addCall(run.ActionCommand, 40, 1000).addRequest(0, 2000, 80).addCall(run.ActionCommand, 40, 7000)
	s.Events[2].MayFollowRequest = true
	_, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(2000, 8080, 8).Agent)
	assertContent(t, result, 2, 7040, 1)
}

func TestEstimate_AssignsLateCallToThePrecedingRequest(t *testing.T) {
	s := newSession().addRequest(0, 2000, 40).addCall(run.ActionRead, 40, 1000).
		addRequest(2000, 1040, 40).addCall(run.ActionRead, 40, 7000)
	s.Events[1].MayFollowRequest = true
	s.Events[2].MayFollowRequest = true
	_, result := estimate(t, s.addEvent(run.KindAnswer, 8).addRequest(3040, 7040, 8).Agent)
	assertContent(t, result, 1, 1040, 2)
	assertContent(t, result, 2, 7040, 1)
}

func TestEstimate_ExcludesOtherRequestsFromTheConversation(t *testing.T) {
	s := newCommandSession()
	last := s.Requests[1]
	advisor := run.Request{Time: last.Time, Model: "advisor", Tokens: run.Tokens{Input: 50_000, Output: 1000}}
	aggregate := run.Request{Time: last.Time + 1, Tokens: run.Tokens{Input: 90_000}, IsAggregate: true, WebSearches: 2}
	s.Requests = append(s.Requests[:1], advisor, last, aggregate)
	r, result := estimate(t, s.Agent)
	assertNear(t, "other tools", result.ByCause[attribution.OtherTools].USD, 50+5+2*3)
	assertNear(t, "unattributed", result.ByCause[attribution.Unattributed].USD, 90)
	assertContent(t, result, 1, 8040, 1)
	if sampleCount := len(result.ContextSamples(r.Agents[0])); sampleCount != 2 {
		t.Errorf("sample count = %d, expected 2", sampleCount)
	}
}

func TestEstimate_RanksUnpricedContentByTokens(t *testing.T) {
	s := newCommandSession()
	for i := range s.Requests {
		s.Requests[i].Model = "new"
	}
	_, result := estimate(t, s.Agent)
	assertCauses(t, result, nil)
	if cause := result.RankCauses()[0].Cause; cause != attribution.CommandOutput {
		t.Errorf("largest cause = %s, expected command_output", cause)
	}
	if content := result.RankContent(1)[0]; content.Event.Event != 1 {
		t.Errorf("largest content = %+v, expected event 1", content)
	}
}

func TestEstimate_SplitsReportedCost(t *testing.T) {
	for model, expectedOutputUSD := range map[string]float64{"model": 9 * 0.2, "new": 9 * 2 / 7.0} {
		s := newSession().addEvent(run.KindAnswer, 200).addRequest(0, 2000, 200)
		s.Requests[0].Model = model
		s.Requests[0].ReportedUSD = 9
		_, result := estimate(t, s.Agent)
		assertCauses(t, result, map[attribution.Cause]float64{
			attribution.SystemPrompt: 0.9 * (9 - expectedOutputUSD),
			attribution.Prompts:      0.1 * (9 - expectedOutputUSD),
			attribution.ModelOutput:  expectedOutputUSD,
		})
	}
}

func TestEstimate_AddsUpOnRandomRuns(t *testing.T) {
	for seed := range uint64(300) {
		r, result := estimate(t, runtest.NewRandomAgents(seed, 1+int(seed%5), 120)...)
		var causeUSD, causeTokens, contentUSD float64
		for _, share := range result.ByCause {
			if share.USD < 0 || share.Tokens < 0 {
				t.Errorf("share %+v is negative", share)
			}
			causeUSD += share.USD
			causeTokens += share.Tokens
		}
		assertNear(t, "sum of costs", causeUSD, result.Usage.USD)
		assertNear(t, "sum of tokens", causeTokens, float64(result.Usage.Tokens.Total()))
		for _, id := range r.EventsByTime() {
			content := result.Content(id)
			if content.USD < -1e-9 || content.Tokens < 0 || content.RequestCount > len(r.Agents[id.Agent].Requests) {
				t.Errorf("content %+v is out of range", content)
			}
			contentUSD += content.USD
		}
		if contentUSD > causeUSD+1e-6 {
			t.Errorf("events cost %v, more than the total of %v", contentUSD, causeUSD)
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func BenchmarkEstimate(b *testing.B) {
	r := runtest.BuildRun(b, runtest.NewRandomAgents(1, 10, 10_000)...)
	for b.Loop() {
		attribution.Estimate(b.Context(), r)
	}
}
