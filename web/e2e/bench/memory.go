package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
)

// watchRenderer returns a function that gives the peak memory of the measured tab's renderer, which is the one that has
// used the most CPU time since this call.
func (b *bench) watchRenderer() func() int64 {
	before := b.readRendererCPUTimes()
	return func() int64 {
		var busiest int64
		var limit float64
		for id, seconds := range b.readRendererCPUTimes() {
			if seconds-before[id] > limit {
				busiest = id
				limit = seconds - before[id]
			}
		}
		return readPeakMemory(busiest)
	}
}

func (b *bench) readRendererCPUTimes() map[int64]float64 {
	info, err := chromedp.CallBrowser(b.chromium.Context(), systeminfo.GetProcessInfo, cdp.Empty{})
	b.requireNoError(err)
	times := map[int64]float64{}
	for _, process := range info.ProcessInfo {
		if process.Type == "renderer" {
			times[process.ID] = process.CPUTime
		}
	}
	return times
}

// readPeakMemory returns the peak resident size of a running process, or 0 on systems other than Linux.
func readPeakMemory(process int64) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	_, metric, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(metric, &kibibytes) // A missing value leaves 0.
	return kibibytes << 10
}
