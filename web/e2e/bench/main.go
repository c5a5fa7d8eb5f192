// Command bench measures awv on generated logs, against a baseline taken in the same run.
//
//	make bench                       every scenario but the heavy ones
//	make bench BENCH='load/.*/100MB' those whose name matches
//	make bench BENCH='-list'         the names
//
// Each file of this package adds one kind of scenario to the list below.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

func listScenarios() []scenario {
	return slices.Concat(
		startScenarios(),
		loadScenarios(),
		frameScenarios(),
		analysisScenarios(),
		exportScenarios(),
		compareScenarios(),
		inspectScenarios(),
		usageScenarios(),
		historyScenarios(),
		hookScenarios(),
		liveScenarios(),
		watchScenarios(),
		homeScenarios(),
		builderScenarios(),
	)
}

// scenario measures one thing on one input.
type scenario struct {
	name string
	// isHeavy scenarios write gigabytes, and run only with -heavy.
	isHeavy bool
	// prepare generates the input and returns the function that takes one sample.
	prepare func(*bench) func() sample
}

func main() {
	b := &bench{}
	flag.StringVar(&b.logsDirectory, "logs", "dist/bench", "the `directory` that caches the generated logs")
	flag.StringVar(&b.awvPath, "awv", "bin/awv", "the `program` to measure")
	flag.StringVar(&b.realLogsDirectory, "real", "", "a home `directory` whose logs the history scenarios repeat to 1 GB")
	sampleCount := flag.Int("runs", 5, "the number of samples per scenario")
	heavy := flag.Bool("heavy", false, "include the scenarios of 1 GB and more")
	list := flag.Bool("list", false, "print the scenarios' names and stop")
	flag.Parse()
	filter, err := regexp.Compile(strings.Join(flag.Args(), "|"))
	if err != nil {
		exitWithError(2, err)
	}
	selected := slices.DeleteFunc(
		listScenarios(),
		func(s scenario) bool { return !filter.MatchString(s.name) || s.isHeavy && !*heavy },
	)
	if len(selected) == 0 || *sampleCount < 1 {
		exitWithError(2, "nothing to measure: -list -heavy prints every scenario")
	}
	if *list {
		for _, s := range selected {
			fmt.Println(s.name)
		}
		return
	}
	fmt.Printf(
		"Medians of %d on %s/%s with %d cores.\n%s\n",
		*sampleCount,
		runtime.GOOS,
		runtime.GOARCH,
		runtime.NumCPU(),
		legend,
	)
	failureCount := 0
	for _, s := range selected {
		samples, err := b.measure(s, *sampleCount)
		if err != nil {
			failureCount++
			fmt.Printf("%-*s failed: %v\n", nameWidth, s.name, err)
		} else {
			fmt.Println(formatRow(s.name, samples))
		}
	}
	b.close()
	if failureCount > 0 {
		os.Exit(1)
	}
}

func exitWithError(status int, reason any) {
	fmt.Fprintln(os.Stderr, "bench:", reason)
	os.Exit(status)
}
