package runindex

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/agentic-workflow-viewer/awv/app/analysis/history"
	"github.com/agentic-workflow-viewer/awv/app/analysis/search"
	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/loader"
	"github.com/agentic-workflow-viewer/awv/app/loader/source"
	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/run/runfmt"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

// Hit is an event that matches a search.
type Hit struct {
	AgentID    string `json:"agent"`
	AgentLabel string `json:"label"`
	EventIndex int    `json:"event"`
	// Time is 0 in a log without timestamps.
	Time      run.Time `json:"time,omitempty"`
	Kind      run.Kind `json:"kind"`
	Tool      string   `json:"tool,omitempty"`
	HasFailed bool     `json:"failed,omitempty"`
	// Match is the event's first match, and Before and After are its context. For a query without text,
	// After describes the event. All three are sanitized.
	Before string `json:"before,omitempty"`
	Match  string `json:"match,omitempty"`
	After  string `json:"after,omitempty"`
}

// RunHits holds the hits of one run in chronological order.
type RunHits struct {
	RunID string `json:"run"`
	Hits  []Hit  `json:"hits"`
	// HitCount exceeds the length of Hits if [SearchOptions.MaxHitsPerRun] has been reached.
	HitCount int `json:"count"`
}

// SearchReport holds the results of a search since the previous report.
type SearchReport struct {
	Runs []RunHits `json:"runs,omitempty"`
	// Problems name the files that could not be read, although they could when they were indexed.
	Problems []loader.Problem `json:"problems,omitempty"`
	// Progress is between 0 and 1.
	Progress float64 `json:"progress"`
}

// SearchOptions configures [Index.Search].
type SearchOptions struct {
	WorkerCount int
	// MaxHitsPerRun is 0 for no limit.
	MaxHitsPerRun int
}

// Search finds query in runs, which are summaries of the index. It has the same hits as [search.Find] in each run.
// It calls report from one goroutine at a time, with the runs in their order, and stops at its first error.
func (x *Index) Search(
	ctx context.Context, query search.Query, runs []*history.Summary, options SearchOptions,
	report func(SearchReport) error,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &searcher{index: x, query: query, filter: search.NewFileFilter(query), options: options}
	runs = s.selectRuns(runs)
	batches := planBatches(s.groups)
	// The capacity keeps the workers from running far ahead of a slow consumer.
	pendingResults := make(chan chan batchHits, max(options.WorkerCount-1, 0))
	go func() {
		defer close(pendingResults)
		for _, groups := range batches {
			result := make(chan batchHits, 1)
			select {
			case pendingResults <- result:
				go func() { result <- s.searchBatch(ctx, groups) }()
			case <-ctx.Done():
				return
			}
		}
	}()

	totalCount := len(runs)
	hitsByRunID := map[string]RunHits{}
	isSearched := map[*group]bool{}
	for pending := range pendingResults {
		result := <-pending
		if ctx.Err() != nil {
			break
		}
		for _, g := range result.groups {
			isSearched[g] = true
		}
		for _, hits := range result.runs {
			hitsByRunID[hits.RunID] = hits
		}
		next := SearchReport{Problems: result.problems}
		for len(runs) > 0 && isSearched[s.groupsByRunID[runs[0].ID]] {
			if hits, hasHits := hitsByRunID[runs[0].ID]; hasHits {
				next.Runs = append(next.Runs, hits)
				delete(hitsByRunID, hits.RunID)
			}
			runs = runs[1:]
		}
		next.Progress = 1 - float64(len(runs))/float64(totalCount)
		if err := report(next); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// searcher is the state of one search. selectRuns sets its remaining fields.
type searcher struct {
	index   *Index
	query   search.Query
	filter  *search.FileFilter
	options SearchOptions

	// groups are in the order of their first selected runs.
	groups        []*group
	groupsByRunID map[string]*group
	// results holds the result of each group at the start, or nil.
	results map[*group]*groupResult
}

type batchHits struct {
	groups   []*group
	runs     []RunHits
	problems []loader.Problem
}

// selectRuns returns those of runs that still exist and may match.
func (s *searcher) selectRuns(runs []*history.Summary) []*history.Summary {
	s.index.mutex.Lock()
	defer s.index.mutex.Unlock()
	s.groupsByRunID = map[string]*group{}
	s.results = map[*group]*groupResult{}
	var selected []*history.Summary
	for _, summary := range runs {
		g := s.index.graph.findGroup(format.HashString(summary.ID))
		if g == nil || s.query.ErrorsOnly && summary.ErrorCount == 0 {
			continue
		}
		selected = append(selected, summary)
		s.groupsByRunID[summary.ID] = g
		if _, isKnown := s.results[g]; !isKnown {
			s.results[g] = g.result
			s.groups = append(s.groups, g)
		}
	}
	return selected
}

func (s *searcher) searchBatch(ctx context.Context, groups []*group) batchHits {
	result := batchHits{groups: groups}
	current := s.index.newBatch(Options{WorkerCount: s.options.WorkerCount})
	scanner := fileScanner{newSpool: current.loaderConfig.NewSpool, results: map[scanKey]bool{}}
	candidates := slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !s.mayMatch(ctx, g, &scanner) })
	current.forEachGroup(ctx, candidates, func(g *group, logs *loader.Loader, runs []*run.Run) {
		for _, r := range runs {
			if s.groupsByRunID[r.ID] != g {
				continue
			}
			hits, err := SearchRun(ctx, logs, r, s.query, s.options.MaxHitsPerRun)
			if err != nil && ctx.Err() == nil {
				result.problems = append(result.problems, loader.Problem{File: g.files[0].Path, Message: err.Error()})
			}
			if hits.HitCount > 0 {
				result.runs = append(result.runs, hits)
			}
		}
		s.storeDerivedText(ctx, g, logs, runs)
	})
	result.problems = append(result.problems, current.listNewReadErrors(candidates)...)
	return result
}

// listNewReadErrors returns the problems of the files of groups that were readable when they were indexed.
func (b *batch) listNewReadErrors(groups []*group) []loader.Problem {
	var problems []loader.Problem
	isVisited := map[*fileRecord]bool{}
	for _, g := range groups {
		for _, record := range g.records {
			logs := b.loaders[record.file.Path]
			if !isVisited[record] && logs != nil && logs.HasReadError() && len(record.problems) == 0 {
				problems = append(problems, logs.Problems()...)
			}
			isVisited[record] = true
		}
	}
	return problems
}

// storeDerivedText lets later searches reject g by its bytes.
func (s *searcher) storeDerivedText(ctx context.Context, g *group, logs *loader.Loader, runs []*run.Run) {
	previous := s.results[g]
	if previous == nil || previous.hasDerivedText || logs.HasReadError() {
		return
	}
	result := previous.withDerivedText(ctx, logs, runs, previous.commands)
	s.index.modify(func() { g.result = result })
}

func (s *searcher) mayMatch(ctx context.Context, g *group, scanner *fileScanner) bool {
	result := s.results[g]
	// The names of the files that shell commands write are among the findings.
	if result == nil || !result.hasDerivedText || s.query.File != "" && !result.hasFindings {
		return true
	}
	word, hasWord := s.filter.ChooseWord(result.derivedText)
	return !hasWord || slices.ContainsFunc(g.files, func(file source.File) bool {
		return ctx.Err() == nil && scanner.mayContain(ctx, file, word)
	})
}

// SearchRun returns the first maxHitCount hits of query in r, or all of them if maxHitCount is 0.
func SearchRun(
	ctx context.Context, logs *loader.Loader, r *run.Run, query search.Query, maxHitCount int,
) (RunHits, error) {
	var found []search.Hit
	err := search.Find(ctx, logs, r, query, func(hits []search.Hit, _ float64) {
		found = append(found, hits...)
		timeslice.Yield(ctx)
	})
	slices.SortFunc(found, func(a, b search.Hit) int {
		return cmp.Or(
			cmp.Compare(r.EventTime(a.ID), r.EventTime(b.ID)),
			cmp.Compare(a.ID.Agent, b.ID.Agent),
			cmp.Compare(a.ID.Event, b.ID.Event),
		)
	})
	result := RunHits{RunID: r.ID, HitCount: len(found)}
	for _, hit := range found[:min(len(found), cmp.Or(maxHitCount, len(found)))] {
		result.Hits = append(result.Hits, convertHit(r, hit))
	}
	return result, err
}

func convertHit(r *run.Run, hit search.Hit) Hit {
	agent, event := r.Event(hit.ID)
	converted := Hit{
		AgentID:    agent.ID,
		AgentLabel: agent.Label,
		EventIndex: int(hit.ID.Event),
		Kind:       event.Kind,
		Tool:       event.Tool,
		HasFailed:  event.HasFailed(),
		Before:     hit.Before,
		Match:      hit.Match,
		After:      hit.After,
	}
	if !agent.Untimed {
		converted.Time = cmp.Or(event.Time, r.EventTime(hit.ID))
	}
	if hit.Match == "" {
		converted.After = textfmt.Sanitize(textfmt.Join(runfmt.Event(r, event), event.Result))
	}
	return converted
}

// fileScanner searches the bytes of files, each once per word.
type fileScanner struct {
	newSpool func() source.Spool
	results  map[scanKey]bool
}

type scanKey struct {
	path string
	word search.Word
}

// mayContain also returns true if file cannot be read, so that loading it reports the error.
func (s *fileScanner) mayContain(ctx context.Context, file source.File, word search.Word) bool {
	key := scanKey{file.Path, word}
	if result, isKnown := s.results[key]; isKnown {
		return result
	}
	mayOccur := false
	extractor := source.Extractor{
		NewSpool: s.newSpool,
		OnError:  func(string, error) { mayOccur = true },
		OnStream: func(stream source.Stream) (err error) {
			if !mayOccur {
				mayOccur, err = word.MayOccurIn(yieldingReader{ctx, stream})
			}
			return err
		},
	}
	extractor.Extract(file)
	s.results[key] = mayOccur
	return mayOccur
}

// yieldingReader yields before each read, and fails once ctx is canceled.
type yieldingReader struct {
	ctx    context.Context
	reader io.Reader
}

func (r yieldingReader) Read(buffer []byte) (int, error) {
	timeslice.Yield(r.ctx)
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.reader.Read(buffer)
}
