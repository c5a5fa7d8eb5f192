package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/relay/relaytest/gen"
	"github.com/agentic-workflow-viewer/awv/web/e2e/terminal"
)

const (
	watchWidth, watchHeight = 160, 48
	// tileMarker is on the screen once a transcript is.
	tileMarker = "⏺"
)

// watchScenarios run `awv watch` in a pseudo-terminal, with an empty cache.
func watchScenarios() []scenario {
	prepare := func(measure func(*bench, gen.Spec) sample) func(*bench, gen.Spec) func() sample {
		return func(b *bench, spec gen.Spec) func() sample {
			return func() sample { return measure(b, spec) }
		}
	}
	eightAgents := logInput{"8-agents", gen.Spec{Bytes: 2 * gen.MB, AgentCount: 8}}
	return slices.Concat(
		buildInputScenarios("watch/open", prepare((*bench).measureWatchOpen), oneMB, longSession),
		buildInputScenarios("watch/latest", prepare((*bench).measureWatchLatest), oneMB, longSession),
		buildInputScenarios("watch/append", prepare((*bench).measureWatchLatency), eightAgents, longSession),
		buildInputScenarios("watch/idle", prepare((*bench).measureWatchIdle), eightAgents),
	)
}

// startWatch returns once a transcript is on the screen.
func (b *bench) startWatch(args ...string) (session *terminal.Session, startup time.Duration, stop func()) {
	home, err := os.MkdirTemp("", "awv-bench")
	b.requireNoError(err)
	command := exec.Command(b.awvPath, append([]string{"watch"}, args...)...)
	command.Env = []string{"HOME=" + home}
	startTime := time.Now()
	session = terminal.Start(b, command, watchWidth, watchHeight)
	session.WaitForText(tileMarker)
	stop = func() {
		session.Close()
		_ = os.RemoveAll(home) // A leftover temporary directory is harmless.
	}
	return session, time.Since(startTime), stop
}

func (b *bench) measureFirstFrame(args ...string) sample {
	session, startup, stop := b.startWatch(args...)
	defer stop()
	return sample{
		duration:   startup,
		peakMemory: readPeakMemory(b.findViewerProcess(session)),
		note:       "until a transcript is on screen; the target is 100 ms for 1 MB and 500 ms for 100 MB",
	}
}

func (b *bench) measureWatchOpen(spec gen.Spec) sample {
	return b.measureFirstFrame(inputPath(b.generateLogs(spec)))
}

func (b *bench) measureWatchLatest(spec gen.Spec) sample {
	return b.measureFirstFrame("--"+string(spec.Format)+"-dir", b.generateLogs(spec).Dir)
}

func (b *bench) measureWatchLatency(spec gen.Spec) sample {
	const writeCount, writeInterval = 40, 137 * time.Millisecond
	growing := b.newGrowingLogs(spec)
	defer growing.remove()
	session, _, stop := b.startWatch("--"+string(spec.Format)+"-dir", growing.directory)
	defer stop()
	var delays []float64
	for i := range writeCount {
		time.Sleep(writeInterval)
		mark := fmt.Sprintf("mark-%d!", i)
		writeTime := time.Now()
		growing.appendAnswer(mark)
		session.WaitForText(mark)
		delays = append(delays, time.Since(writeTime).Seconds()*1000)
	}
	return sample{
		duration: durationFromMillis(computePercentile(delays, 95)),
		note:     fmt.Sprintf("p95 from a write to the screen (target 50 ms); p50 is %.0f ms", computePercentile(delays, 50)),
	}
}

// measureWatchIdle measures a run that is working, with its spinner and clock, but writes nothing.
func (b *bench) measureWatchIdle(spec gen.Spec) sample {
	const warmUpDuration, measuredDuration = 4 * time.Second, 5 * time.Second
	growing := b.newGrowingLogs(spec)
	defer growing.remove()
	session, _, stop := b.startWatch("--"+string(spec.Format)+"-dir", growing.directory)
	defer stop()
	viewerID := b.findViewerProcess(session)
	time.Sleep(warmUpDuration)
	before := b.readCPUTime(viewerID)
	time.Sleep(measuredDuration)
	return sample{
		duration: (b.readCPUTime(viewerID) - before) / (measuredDuration / time.Second),
		baseline: time.Second,
		note:     "CPU time per second while a working run writes nothing; the target is 10 ms",
	}
}

// findViewerProcess returns the child in which `awv watch` runs the viewer. It requires Linux.
func (b *bench) findViewerProcess(session *terminal.Session) (processID int64) {
	_, err := fmt.Sscan(strings.Join(b.readThreadFiles(int64(session.Command.Process.Pid), "children"), " "), &processID)
	b.requireNoError(err)
	return processID
}

func (b *bench) readCPUTime(processID int64) (total time.Duration) {
	for _, statistics := range b.readThreadFiles(processID, "schedstat") {
		var nanoseconds int64
		_, err := fmt.Sscan(statistics, &nanoseconds)
		b.requireNoError(err)
		total += time.Duration(nanoseconds)
	}
	return total
}

// readThreadFiles returns the content of the file name in /proc for each thread of a process.
func (b *bench) readThreadFiles(processID int64, name string) (contents []string) {
	paths, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/%s", processID, name))
	b.requireNoError(err)
	for _, path := range paths {
		content, err := os.ReadFile(path)
		b.requireNoError(err)
		contents = append(contents, string(content))
	}
	return contents
}
