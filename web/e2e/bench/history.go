package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
)

const (
	corpusBytes = 1000 * gen.MB
	// rareWord occurs in one session of the corpus.
	rareWord = "rematerialised"
)

// historyScenarios time the commands that read all runs, on a home directory with 1 GB of logs.
func historyScenarios() []scenario {
	return []scenario{
		{name: "history/search/1GB", isHeavy: true, prepare: prepareCorpusSearch},
		{name: "history/list/1GB", isHeavy: true, prepare: prepareWarmCommand("list")},
		{name: "history/usage/1GB", isHeavy: true, prepare: prepareWarmCommand("usage")},
		{name: "history/post/20000-runs", prepare: preparePost},
	}
}

// corpus is a home directory with logs of Codex and Claude Code.
type corpus struct{ home, description string }

func (c corpus) listLogDirectories() []string {
	return []string{filepath.Join(c.home, ".codex"), filepath.Join(c.home, ".claude")}
}

// prepareCorpus repeats the logs of -real to corpusBytes or, without that flag, generated logs. It reuses its result.
func (b *bench) prepareCorpus() corpus {
	origins := map[string]string{}
	name := "generated"
	if b.realLogsDirectory != "" {
		name = "real"
		origins[".codex/sessions"] = filepath.Join(b.realLogsDirectory, ".codex", "sessions")
		origins[".claude/projects"] = filepath.Join(b.realLogsDirectory, ".claude", "projects")
	} else {
		spec := gen.Spec{Format: gen.Codex, Bytes: 100 * gen.MB, SessionCount: 100}
		origins[".codex/sessions"] = filepath.Join(b.generateLogs(spec).Dir, "sessions")
		spec.Format = gen.Claude
		origins[".claude/projects"] = filepath.Join(b.generateLogs(spec).Dir, "projects")
	}
	home, err := filepath.Abs(filepath.Join(b.logsDirectory, "history-"+name))
	b.requireNoError(err)
	result := corpus{home: home, description: name + " logs"}
	// The session with rareWord is written last, so it marks a complete corpus.
	markerPath := filepath.Join(home, ".codex", "sessions", "rollout-rare.jsonl")
	if _, err := os.Stat(markerPath); err == nil {
		return result
	}
	var totalBytes int64
	for copyIndex := 0; totalBytes < corpusBytes; copyIndex++ {
		for destination, origin := range origins {
			byteCount, err := copyWithNewIDs(origin, filepath.Join(home, destination), copyIndex)
			b.requireNoError(err)
			totalBytes += byteCount
		}
		if totalBytes == 0 {
			b.Fatal("no logs in .codex/sessions or .claude/projects under ", b.realLogsDirectory)
		}
	}
	records := append(relaytest.NewSessionRecords("rare", ""), relaytest.NewAnswerRecord("It "+rareWord+".")...)
	b.requireNoError(errors.Join(os.MkdirAll(filepath.Dir(markerPath), 0o700), os.WriteFile(markerPath, records, 0o600)))
	return result
}

// idPattern matches UUIDs and the IDs of messages, requests and responses.
var idPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(msg|req|resp)_[0-9A-Za-z]{16,}`)

// copyWithNewIDs copies the files under origin, with IDs that are distinct for each copyIndex.
func copyWithNewIDs(origin, destination string, copyIndex int) (byteCount int64, err error) {
	replaceIDs := func(data []byte) []byte {
		return idPattern.ReplaceAllFunc(data, func(id []byte) []byte {
			// Only random digits change, so that IDs stay ordered by their timestamps.
			suffix := fmt.Sprintf("%03x", copyIndex)
			return append(append(bytes.Clone(id[:len(id)-8]), id[len(id)-5:]...), suffix...)
		})
	}
	err = filepath.WalkDir(origin, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		relativePath := fmt.Sprint(copyIndex, "-", strings.TrimPrefix(path, origin+string(filepath.Separator)))
		copyPath := filepath.Join(destination, string(replaceIDs([]byte(relativePath))))
		byteCount += int64(len(data))
		return errors.Join(err, os.MkdirAll(filepath.Dir(copyPath), 0o700), os.WriteFile(copyPath, replaceIDs(data), 0o600))
	})
	if errors.Is(err, fs.ErrNotExist) {
		return byteCount, nil
	}
	return byteCount, err
}

// runInCorpus times program with the corpus as its home directory, in which awv retains its cache.
func (b *bench) runInCorpus(c corpus, program string, args ...string) ([]byte, sample) {
	directories := c.listLogDirectories()
	variables := []string{"CODEX_HOME=" + directories[0], "CLAUDE_CONFIG_DIR=" + directories[1]}
	return b.runInHome(c.home, variables, program, args)
}

// measureColdRun returns a note with the time of awv without its cache.
func (b *bench) measureColdRun(c corpus, args ...string) string {
	b.requireNoError(os.RemoveAll(filepath.Join(c.home, ".awv")))
	_, cold := b.runInCorpus(c, b.awvPath, args...)
	const layout = "%s; %.1f s and %d MB without the cache"
	return fmt.Sprintf(layout, c.description, cold.duration.Seconds(), cold.peakMemory/gen.MB)
}

func prepareCorpusSearch(b *bench) func() sample {
	c := b.prepareCorpus()
	note := b.measureColdRun(c, "search", rareWord)
	return func() sample {
		output, s := b.runInCorpus(c, b.awvPath, "search", rareWord)
		if hitCount := bytes.Count(output, []byte(rareWord)); hitCount != 1 {
			b.Fatal("awv search has ", hitCount, " hits, expected 1")
		}
		s.note = note + "; no baseline: rg is not on PATH"
		if _, err := exec.LookPath("rg"); err == nil {
			_, baseline := b.runInCorpus(c, "rg", append([]string{"-uu", "-i", rareWord}, c.listLogDirectories()...)...)
			s.baseline = baseline.duration
			s.note = note + "; the baseline is rg -i, and the target 2x"
		}
		return s
	}
}

func prepareWarmCommand(commandName string) func(*bench) func() sample {
	return func(b *bench) func() sample {
		c := b.prepareCorpus()
		note := b.measureColdRun(c, commandName)
		version, versionErr := exec.Command("ccusage", "--version").Output()
		return func() sample {
			_, s := b.runInCorpus(c, b.awvPath, commandName)
			s.note = note + "; no baseline: ccusage is not on PATH"
			if versionErr == nil {
				_, baseline := b.runInCorpus(c, "ccusage", "daily", "--offline", "--json")
				s.baseline = baseline.duration
				s.note = fmt.Sprintf("%s; the baseline is %s, and the target 0.1x", note, bytes.TrimSpace(version))
			}
			return s
		}
	}
}

func preparePost(b *bench) func() sample {
	return func() sample {
		baseline := b.measurePost(2_000)
		return sample{
			duration: b.measurePost(20_000),
			baseline: baseline,
			note:     "median of a post with the token; the baseline is the same beside 2,000 runs",
		}
	}
}

// measurePost returns the median latency of a post whose response has the state, after runCount other runs.
func (b *bench) measurePost(runCount int) time.Duration {
	const postCount = 41
	relay := b.startRelay()
	defer relay.stop()
	post := func(sessionID, token string) {
		payload := fmt.Sprintf(`{"session_id":%q,"prompt":"Continue"}`, sessionID)
		url := relay.baseURL + relayapi.RouteHookPrefix + "UserPromptSubmit"
		request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, url, strings.NewReader(payload))
		b.requireNoError(err)
		if token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := http.DefaultClient.Do(request)
		b.requireNoError(err)
		_, err = io.Copy(io.Discard, response.Body)
		b.requireNoError(errors.Join(err, response.Body.Close()))
		if response.StatusCode != http.StatusOK {
			b.Fatal("the relay answered ", response.Status)
		}
	}
	for i := range runCount {
		post(fmt.Sprint("stored-", i), "")
	}
	var latencies []float64
	for range postCount {
		startTime := time.Now()
		post("probe", relay.token)
		latencies = append(latencies, time.Since(startTime).Seconds()*1000)
	}
	return durationFromMillis(computePercentile(latencies, 50))
}
