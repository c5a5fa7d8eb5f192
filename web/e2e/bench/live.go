package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/browser"
)

func liveScenarios() []scenario {
	prepareAppend := func(b *bench, spec gen.Spec) func() sample {
		return func() sample { return b.measureAppendLatency(spec) }
	}
	return append(
		buildInputScenarios(
			"live/append",
			prepareAppend,
			logInput{"8-agents", gen.Spec{Bytes: 2 * gen.MB, AgentCount: 8}},
			longSession,
			manyAgents,
		),
		scenario{
			name:    "live/5000-events-a-second",
			prepare: func(b *bench) func() sample { return b.measureEventThroughput },
		},
		scenario{name: "live/10000-sessions", prepare: func(b *bench) func() sample { return b.measureRunListing }},
	)
}

// relayProcess is `awv relay` in a scratch home.
type relayProcess struct {
	*exec.Cmd
	home, pageURL, baseURL, token string
}

func (b *bench) startRelay(args ...string) *relayProcess {
	home, err := os.MkdirTemp("", "awv-bench")
	b.requireNoError(err)
	r := &relayProcess{
		Cmd:  exec.Command(b.awvPath, append([]string{"relay", "--no-browser", "--port=0"}, args...)...),
		home: home,
	}
	r.Env = append(os.Environ(), "HOME="+home, "USERPROFILE="+home, "AWV_HOME=", "CODEX_HOME=", "CLAUDE_CONFIG_DIR=")
	output, err := r.StdoutPipe()
	b.requireNoError(errors.Join(err, r.Start()))
	line, err := bufio.NewReader(output).ReadString('\n')
	b.requireNoError(err)
	r.pageURL = strings.TrimSpace(line)
	r.baseURL, r.token, _ = strings.Cut(r.pageURL, "/#token=")
	return r
}

func (r *relayProcess) stop() {
	_ = errors.Join(r.Process.Kill(), r.Wait(), os.RemoveAll(r.home)) // Cleanup errors do not affect the result.
}

func (r *relayProcess) connect(ctx context.Context) *relaytest.Page {
	return relaytest.ConnectPage(ctx, func() string { return r.baseURL }, r.token)
}

// markTimerScript records when the browser first paints each mark.
const markTimerScript = `window.marks = {};
new MutationObserver(() => {
  const text = [...document.querySelectorAll(".event")].map((e) => e.textContent).join();
  for (const [mark] of text.matchAll(/mark-\d+!/g)) {
    if (mark in marks) continue;
    marks[mark] = 0;
    requestAnimationFrame(() => marks[mark] = performance.timeOrigin + performance.now());
  }
}).observe(document.body, {subtree: true, childList: true, characterData: true})`

// measureAppendLatency gives the 95th percentile of the time from a write to a log until the page shows it.
func (b *bench) measureAppendLatency(spec gen.Spec) sample {
	const marks, gap = 40, 137 * time.Millisecond
	growing := b.newGrowingLogs(spec)
	defer growing.remove()

	relay := b.startRelay("--"+string(spec.Format)+"-dir", growing.directory)
	tab := b.newTab()
	defer relay.stop()
	defer tab.Close()
	tab.Navigate(relay.pageURL)
	tab.WaitForState("ready")
	tab.WaitForIdle()
	tab.Exec(markTimerScript)
	written := map[string]time.Time{}
	var mark string
	for n := range marks {
		time.Sleep(gap)
		mark = fmt.Sprintf("mark-%d!", n)
		written[mark] = time.Now()
		growing.appendAnswer(mark)
	}
	time.Sleep(gap)
	tab.WaitUntil("marks[" + browser.Quote(mark) + "]")
	seen := browser.Eval[map[string]float64](tab, "marks")
	var delays []float64
	for mark, at := range written {
		if seen[mark] == 0 {
			b.Fatal(mark, " was never on screen")
		}
		delays = append(delays, seen[mark]-float64(at.UnixMicro())/1000)
	}
	return sample{
		duration: durationFromMillis(computePercentile(delays, 95)),
		note:     fmt.Sprintf("p95 from a write to the screen; p50 is %.0f ms", computePercentile(delays, 50)),
	}
}

// measureEventThroughput posts hooks at a fixed rate while pages without a browser watch. Its baseline is the duration
// of the posting.
func (b *bench) measureEventThroughput() sample {
	const rate, span, posters, pageCount = 5000, 3 * time.Second, 10, 10
	const events = rate * int(span/time.Second)
	relay := b.startRelay()
	defer relay.stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	pages := make([]*relaytest.Page, pageCount)
	for i := range pages {
		pages[i] = relay.connect(ctx)
		pages[i].WatchRun("flood")
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: posters}}
	start := time.Now()
	failureCount := make([]error, posters)
	var group sync.WaitGroup
	for poster := range posters {
		group.Go(func() {
			for n := poster; n < events && failureCount[poster] == nil; n += posters {
				time.Sleep(time.Until(start.Add(time.Duration(n) * time.Second / rate)))
				failureCount[poster] = postCall(client, relay.baseURL, n)
			}
		})
	}
	group.Wait()
	b.requireNoError(errors.Join(failureCount...))
	journals, _ := filepath.Glob(filepath.Join(relay.home, ".awv", "logs", "*.jsonl")) // The pattern is valid.
	journal, err := os.Stat(journals[0])
	b.requireNoError(err)
	for _, page := range pages {
		b.requireNoError(page.WaitUntil(ctx, func(s relaytest.PageState) error {
			if loaded, _ := s.Progress(); loaded != journal.Size() || !s.IsSynced {
				return fmt.Errorf("a page has %d bytes of %d", loaded, journal.Size())
			}
			return nil
		}))
	}
	elapsed := time.Since(start)
	for _, page := range pages {
		var calls int
		page.WithState(func(s relaytest.PageState) { calls = s.BuildWatchedRun().FinalTotals().CallCount })
		if calls != events {
			b.Fatal("a page has ", calls, " events of ", events)
		}
	}
	return sample{
		duration: elapsed,
		baseline: span,
		note:     fmt.Sprintf("%d pages got all %d; the baseline is their pace", pageCount, events),
	}
}

func postCall(client *http.Client, address string, n int) error {
	payload := fmt.Appendf(nil, `{"session_id":"flood","tool_name":"Bash",`+
		`"tool_use_id":"call-%d","tool_input":{"command":"go test ./..."}}`, n)
	response, err := client.Post(address+"/hook/PreToolUse", "application/json", bytes.NewReader(payload))
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	if response.StatusCode != http.StatusOK {
		err = errors.New("the relay answered " + response.Status)
	}
	return errors.Join(err, response.Body.Close())
}

// measureRunListing times a relay from its start until a page has the list of 10,000 old sessions, and then watches it
// idle.
func (b *bench) measureRunListing() sample {
	const sessionsPerFormat, warmUpDelay, idle = 5000, 3 * time.Second, 10 * time.Second
	codex := b.generateLogs(gen.Spec{Format: gen.Codex, SessionCount: sessionsPerFormat, Bytes: manySessions.spec.Bytes})
	claude := b.generateLogs(gen.Spec{Format: gen.Claude, SessionCount: sessionsPerFormat, Bytes: manySessions.spec.Bytes})
	start := time.Now()
	for _, path := range append(codex.Files, claude.Files...) {
		_, err := os.ReadFile(path)
		b.requireNoError(err)
	}
	s := sample{baseline: time.Since(start)}

	start = time.Now()
	relay := b.startRelay("--codex-dir", codex.Dir, "--claude-dir", claude.Dir)
	defer relay.stop()
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	page := relay.connect(ctx)
	var newest string
	b.requireNoError(page.WaitUntil(ctx, func(state relaytest.PageState) error {
		if !state.HasRunList || state.IsIndexing() || len(state.Runs()) != 2*sessionsPerFormat {
			return errors.New("the run list is incomplete")
		}
		newest = state.Runs()[0].ID
		return nil
	}))
	s.duration = time.Since(start)
	page.WatchRun(newest)
	time.Sleep(warmUpDelay)
	before := readCPUTime(relay.Process.Pid)
	time.Sleep(idle)
	share := 100 * (readCPUTime(relay.Process.Pid) - before).Seconds() / idle.Seconds()
	s.peakMemory = readResidentSize(relay.Process.Pid)
	s.note = fmt.Sprintf("%.2f%% CPU and this memory when idle; the baseline only reads the files", share)
	return s
}

// readCPUTime and readResidentSize read Linux's /proc. Elsewhere they are 0.
func readCPUTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		total += time.Duration(readProcField(thread, 0))
	}
	return total
}

func readResidentSize(pid int) int64 {
	return readProcField(fmt.Sprintf("/proc/%d/statm", pid), 1) * int64(os.Getpagesize())
}

func readProcField(path string, n int) int64 {
	var fields [2]int64
	text, _ := os.ReadFile(path)
	_, _ = fmt.Sscan(string(text), &fields[0], &fields[1])
	return fields[n]
}
