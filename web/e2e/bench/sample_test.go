package main

import (
	"strings"
	"testing"
	"time"
)

func TestFormatRow_UsesMedianOfSampleRatios(t *testing.T) {
	const ms = time.Millisecond
	actual := strings.Fields(formatRow("load", []sample{
		{duration: 100 * ms, baseline: 400 * ms, peakMemory: 3e8, tracksLongTasks: true},
		{duration: 900 * ms, baseline: 1800 * ms, peakMemory: 2e8, tracksLongTasks: true, longestTask: 70 * ms},
		{duration: 300 * ms, baseline: 300 * ms, peakMemory: 1e8, tracksLongTasks: true},
	}))
	if expected := "load 300.0 ms 400.0 ms 0.50x - <50 ms 200 MB"; strings.Join(actual, " ") != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestMeasure_FailureDoesNotAffectNextScenario(t *testing.T) {
	b := &bench{}
	broken := scenario{prepare: func(b *bench) func() sample { b.Fatal("no logs"); return nil }}
	if _, err := b.measure(broken, 3); err == nil || err.Error() != "no logs" {
		t.Errorf("got %v", err)
	}
	working := scenario{prepare: func(*bench) func() sample { return func() sample { return sample{} } }}
	if samples, err := b.measure(working, 3); err != nil || len(samples) != 3 {
		t.Errorf("got %d samples, %v", len(samples), err)
	}
}
