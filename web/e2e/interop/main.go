// Command interop checks the live page against the real agent CLIs.
//
// It needs runners that play scripted scenarios through the CLIs offline, and that write
// the true totals to expected.json. A runner isolates everything in its own network namespace,
// so this program also starts itself in that namespace, as the watcher (watch.go).
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// hookSource is how a CLI gets awv's hooks.
type hookSource uint8

const (
	// noHooks leaves the relay with only the CLI's logs.
	noHooks hookSource = iota
	installedHooks
	pluginHooks
)

// testCase is one scenario of the runner for cli.
type testCase struct {
	cli, scenario string
	hooks         hookSource
}

var testCases = []testCase{
	{"codex", "team-v2", installedHooks},
	{"claude-code", "subagents", installedHooks},
	{"claude-code", "workflow", installedHooks},
	{"codex", "simple", pluginHooks},
	{"claude-code", "simple", pluginHooks},
	{"gemini-cli", "subagents", noHooks},
	// This version rewrites its log in place.
	{"gemini-cli", "legacy-json", noHooks},
	{"copilot-cli", "subagents", noHooks},
	{"opencode", "subagents", noHooks},
	// This version has a storage directory instead of a database.
	{"opencode", "legacy-json", noHooks},
	{"otel-genai", "subagents", noHooks},
}

func (t testCase) String() string {
	if t.hooks == pluginHooks {
		return t.cli + "/" + t.scenario + "/plugin"
	}
	return t.cli + "/" + t.scenario
}

// paths are absolute, as commands run in the scenario's project.
type paths struct{ runners, awv, plugin, self string }

func main() {
	var p paths
	flag.StringVar(&p.runners, "runners", "../shared/clients", "the `directory` with one CLI/run.sh per CLI")
	flag.StringVar(&p.awv, "awv", "bin/awv", "the `program` to try")
	flag.StringVar(&p.plugin, "plugin", "hooks/plugin", "the plugin's marketplace `directory`")
	state := flag.String("watch", "", "run as the watcher, and save the page's state in this `file`")
	awaitedState := flag.String("await", "", "wait until the page's state in this `file` matches $OUT/expected.json")
	flag.Parse()
	log.SetFlags(0)
	if *awaitedState != "" {
		awaitExpectedState(*awaitedState, os.Getenv("OUT"))
		return
	}
	if *state != "" {
		runWatcher(p.awv, *state)
	}
	filter, err := regexp.Compile(strings.Join(flag.Args(), "|"))
	exitOnError(err)
	p.self, err = os.Executable()
	exitOnError(err)
	for _, path := range []*string{&p.runners, &p.awv, &p.plugin} {
		*path, err = filepath.Abs(*path)
		exitOnError(err)
	}
	failed := false
	for _, t := range testCases {
		if _, err := os.Stat(t.runnerPath(p)); err != nil {
			log.Fatalf("Nothing was tried: the runners for the real CLIs are "+
				"absent (%v). Name their directory with RUNNERS=DIR.", err)
		}
		if !filter.MatchString(t.String()) {
			continue
		}
		if summary, err := t.run(p); err != nil {
			failed = true
			fmt.Printf("FAIL %s\n%v\n", t, err)
		} else {
			fmt.Printf("ok   %s: %s\n", t, summary)
		}
	}
	if failed {
		os.Exit(1)
	}
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (t testCase) runnerPath(p paths) string { return filepath.Join(p.runners, t.cli, "run.sh") }

func quoteShellWord(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (t testCase) setupCommand(p paths) string {
	switch {
	case t.hooks == installedHooks:
		return quoteShellWord(p.awv) + " install --" + strings.TrimSuffix(t.cli, "-code")
	case t.cli == "codex":
		return "codex plugin marketplace add " + quoteShellWord(p.plugin) + " && codex plugin add awv@awv-local"
	}
	// The plugin looks for awv on the PATH, which starts with this directory of the runner's scratch home.
	return "ln -s " + quoteShellWord(
		p.awv,
	) + ` "$HOME/bin/awv" && claude plugin marketplace add ` + quoteShellWord(
		p.plugin,
	) + " && claude plugin install awv@awv-local"
}

const codexVersion = "0.177.4"

// codexPath returns a PATH with awv, which the plugin needs, and the Codex that the runner installs.
func codexPath(p paths) string {
	cache := cmp.Or(os.Getenv("CODEX_NPM_CACHE"), filepath.Join(os.TempDir(), fmt.Sprint("codex-npm-", os.Getuid())))
	return filepath.Dir(p.awv) + ":" + filepath.Join(cache, codexVersion, "node_modules", ".bin") + ":" + os.Getenv("PATH")
}

func (t testCase) listRunnerArguments(p paths, outputDirectory, stateFile string) []string {
	watcher := fmt.Sprintf(
		"%s -awv %s -watch %s",
		quoteShellWord(p.self),
		quoteShellWord(p.awv),
		quoteShellWord(stateFile),
	)
	options := []string{"--out", outputDirectory, "--with", watcher}
	switch {
	case t.hooks == noHooks:
		awaitCommand := quoteShellWord(p.self) + " -await " + quoteShellWord(stateFile)
		return slices.Concat([]string{t.scenario, "--after", awaitCommand}, options)
	case t.cli == "codex":
		codexOptions := []string{"--version", codexVersion, "--env", "PATH=" + codexPath(p)}
		return slices.Concat([]string{t.scenario, "--before", t.setupCommand(p), "--after", "sleep 2"}, codexOptions, options)
	}
	return append(options, "--setup", t.setupCommand(p), t.scenario)
}

func (t testCase) run(p paths) (summary string, err error) {
	dir, err := os.MkdirTemp("", "awv-interop")
	if err != nil {
		return "", err
	}
	out := filepath.Join(dir, "out")
	state := filepath.Join(dir, "page.json")
	args := t.listRunnerArguments(p, out, state)
	if output, err := exec.Command(t.runnerPath(p), args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("the runner failed: %w\n%s", err, output)
	}
	summary, err = compareWithExpected(state, out, t.hooks != noHooks)
	if err != nil {
		return "", errors.Join(err, errors.New("the logs and the page's state are in "+dir))
	}
	return summary, os.RemoveAll(dir)
}
