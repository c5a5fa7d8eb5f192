package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay/relaytest"
)

// newExtraCLIs returns two fictitious CLIs, one with hooks and one without. Only their descriptors define them.
func newExtraCLIs() []*agentdir.CLI {
	withHooks := &agentdir.CLI{
		ID:                "acme",
		Name:              "Acme Agent",
		DirectoryVariable: "AWV_TEST_ACME_HOME",
		DefaultDirectory:  "~/.config/acme",
		LogDirectories:    []string{"threads"},
		SidecarSuffix:     ".thread",
		Hooks: &agentdir.Hooks{
			SettingsFile:     "events.json",
			ProjectDirectory: ".acme",
			Events:           []string{"PreToolUse", "Finish"},
			Dialect:          agentdir.Dialect{HasDedicatedFile: true},
		},
	}
	withoutHooks := &agentdir.CLI{
		ID:                "basic",
		Name:              "Basic Agent",
		DirectoryVariable: "AWV_TEST_BASIC_HOME",
		DefaultDirectory:  "~/.basic",
		LogDirectories:    []string{"history"},
	}
	return []*agentdir.CLI{withHooks, withoutHooks}
}

func newEnvWithExtraCLIs(t *testing.T) *testEnv {
	env := newTestEnv(t)
	env.addVariables(extraCLIsVariable + "=1")
	return env
}

func (e *testEnv) writeSessionLog(relativePath, sessionID string) {
	e.Helper()
	e.writeFile(relativePath, formatModelRequest(sessionID, e.homeDirectory)+"\n")
}

func TestDescriptor_AddsRelayRootsAndDirectoryFlag(t *testing.T) {
	t.Parallel()
	env := newEnvWithExtraCLIs(t)
	env.writeSessionLog("custom/threads/parent.thread", "parent")
	env.writeSessionLog("custom/threads/parent/child.thread", "parent")
	env.writeSessionLog("custom/credentials.jsonl", "outside-log-directories")
	env.writeSessionLog(".config/acme/threads/default.thread", "overridden-by-flag")
	env.writeSessionLog(".basic/history/basic.jsonl", "basic")
	pageURL := env.mustRun("relay", "--detach", "--no-browser", "--port", "0", "--acme-dir", "custom")
	relayURL, token, _ := strings.Cut(pageURL, "/#token=")

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	page := relaytest.ConnectPage(ctx, func() string { return relayURL }, token)
	failOnError(t, page.WaitUntil(ctx, func(state relaytest.PageState) error {
		var runIDs []string
		for _, summary := range state.Runs() {
			runIDs = append(runIDs, summary.ID)
		}
		slices.Sort(runIDs)
		if expected := []string{"basic", "parent"}; !slices.Equal(runIDs, expected) {
			return fmt.Errorf("run IDs = %q, expected %q", runIDs, expected)
		}
		return nil
	}))
}

func TestDescriptor_AddsUsagePathsAndHelpText(t *testing.T) {
	t.Parallel()
	env := newEnvWithExtraCLIs(t)
	env.addVariables("AWV_TEST_BASIC_HOME=~/moved")
	env.writeSessionLog(".config/acme/threads/acme.thread", "acme")
	env.writeSessionLog("moved/history/basic.jsonl", "basic")
	assertEqual(t, "request count", env.runUsageJSON().Total.RequestCount, 2)
	assertContains(t, env.mustRun("usage", "--help"), ", Acme Agent and Basic Agent")
	assertContains(t, env.mustRun("install", "--help"), "hooks to Codex, Claude Code and Acme Agent\n")
}

func TestDescriptor_AddsInstallAndDoctorSupport(t *testing.T) {
	t.Parallel()
	env := newEnvWithExtraCLIs(t)
	settingsPath := env.resolvePath(".config/acme/events.json")
	assertEqual(t, "output of install", env.mustRun("install", "--acme"), "Acme Agent: added hooks to "+settingsPath)
	assertContains(t, readFile(t, settingsPath), `"Finish"`)
	env.assertFails(exitUsage, "unknown flag: --basic", "install", "--basic")

	doctorOutput := strings.Join(strings.Fields(env.mustRun("doctor")), " ")
	assertContains(t, doctorOutput, "ok Acme Agent hooks "+settingsPath)
	assertContains(t, doctorOutput, "Basic Agent logs "+env.resolvePath(".basic/history"))
	assertNotContains(t, doctorOutput, "Basic Agent hooks")

	assertContains(t, env.mustRun("uninstall"), "Acme Agent: removed hooks")
	assertNotExist(t, settingsPath)
}

func TestDescriptor_SettingsFileMarksProjectRoot(t *testing.T) {
	t.Parallel()
	env := newEnvWithExtraCLIs(t)
	env.writeFile("shop/.acme/events.json", "{}")
	captureDirectory := env.createDirectory(filepath.Join("shop", datadir.ProjectLogsDirectory))
	env.runHookIn(env.createDirectory("shop/src"), "1")
	env.assertCallCount(captureDirectory, 1)
}
