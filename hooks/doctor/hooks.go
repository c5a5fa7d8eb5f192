package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
	"github.com/agentic-workflow-viewer/awv/hooks/install"
)

const reinstallHint = ": run `awv install` again"

// hookChecker checks the hooks of one CLI.
type hookChecker struct {
	setup        Setup
	cli          *agentdir.CLI
	cliDirectory string
	// userTrust is the user's trust file, if the CLI's dialect has one.
	userTrust   trustConfig
	isInstalled bool
	// disabledReason names the setting that turns all hooks off, or is "".
	disabledReason string
	findings       []Finding
}

func checkHooks(ctx context.Context, setup Setup, location agentdir.Location) []Finding {
	c := &hookChecker{setup: setup, cli: location.CLI, cliDirectory: location.Directory}
	if c.hasTrustFile() {
		c.checkTrustFiles()
	}
	userFiles, _ := install.ListFiles(c.cli, "") // It can fail only if location could not be resolved.
	projectFiles, _ := install.ListFiles(c.cli, setup.ProjectDirectory)
	// If the project is the home directory, its settings file is the user's.
	for _, file := range slices.Compact(append(userFiles, projectFiles...)) {
		c.checkSettings(ctx, file)
	}
	c.checkPlugin()
	switch {
	case c.disabledReason != "" && c.isInstalled:
		c.addFinding(Problem, c.disabledReason+", so awv's hooks never run: remove that setting")
	case c.disabledReason != "":
		c.addFinding(Note, "not installed, and "+c.disabledReason)
	case len(c.findings) == 0:
		c.addFinding(Note, "not installed; they are optional, and `awv install` adds them")
	}
	return c.findings
}

func (c *hookChecker) addFinding(severity Severity, message string) {
	c.findings = append(c.findings, Finding{Severity: severity, Subject: c.cli.Name + " hooks", Message: message})
}

func (c *hookChecker) hasTrustFile() bool { return c.cli.Hooks.Dialect.TrustFile != "" }

// checkTrustFiles reads the user's trust file and then the project's, which overrides it.
func (c *hookChecker) checkTrustFiles() {
	projectSettingsDirectory := filepath.Join(c.setup.ProjectDirectory, c.cli.Hooks.ProjectDirectory)
	for _, directory := range slices.Compact([]string{c.cliDirectory, projectSettingsDirectory}) {
		config, err := readTrustConfig(filepath.Join(directory, c.cli.Hooks.Dialect.TrustFile))
		if err != nil {
			c.addFinding(Problem, err.Error())
			continue
		}
		if directory == c.cliDirectory {
			c.userTrust = config
		}
		if isEnabled := config.resolveHooksFeature(); isEnabled != nil {
			c.setDisabled(!*isEnabled, config.path+" turns all hooks off with [features] hooks = false")
		}
	}
}

func (c *hookChecker) setDisabled(isDisabled bool, reason string) {
	c.disabledReason = ""
	if isDisabled {
		c.disabledReason = reason
	}
}

func (c *hookChecker) checkSettings(ctx context.Context, file install.File) {
	settings, err := c.setup.Program.ReadSettings(file)
	if err != nil {
		c.addFinding(Problem, err.Error())
		return
	}
	if settings.DisableAllHooks != nil {
		c.setDisabled(*settings.DisableAllHooks, file.Path+" turns all hooks off with disableAllHooks")
	}
	if len(settings.Hooks) > 0 {
		c.isInstalled = true
		severity, message := c.checkHandlers(ctx, file, settings.Hooks)
		c.addFinding(severity, file.Path+message)
	}
}

// checkHandlers checks awv's hooks in file, and returns a message that follows the file's path.
func (c *hookChecker) checkHandlers(ctx context.Context, file install.File, hooks []install.Hook) (Severity, string) {
	for _, hook := range hooks {
		if !isExecutable(hook.ProgramPath) {
			return Problem, " runs " + hook.ProgramPath + ", which is not there" + reinstallHint
		}
	}
	events := install.DetectEventSupport(ctx, c.cli)
	for _, hook := range hooks {
		if slices.Contains(events.Unsupported, hook.Event) {
			const format = " names %s, so this version of %s ignores the file" + reinstallHint
			return Problem, fmt.Sprintf(format, hook.Event, c.cli.Name)
		}
	}
	if missingEvents := install.ListMissingEvents(hooks, events.Supported); len(missingEvents) > 0 {
		return Problem, " lacks " + strings.Join(missingEvents, ", ") + reinstallHint
	}
	if c.hasTrustFile() {
		return c.userTrust.checkTrust(file, hooks)
	}
	return OK, ""
}

func isExecutable(programPath string) bool {
	if strings.HasPrefix(programPath, "~") {
		programPath, _ = userpath.Expand(programPath) // Without a home directory, the lookup fails.
	}
	_, err := exec.LookPath(programPath)
	return err == nil
}

func (c *hookChecker) checkPlugin() {
	if c.cli.Hooks.PluginDirectory == "" {
		return
	}
	// The directory is missing if the plugin is not installed.
	versions, _ := os.ReadDir(filepath.Join(c.cliDirectory, c.cli.Hooks.PluginDirectory))
	if len(versions) == 0 {
		return
	}
	c.isInstalled = true
	if !isExecutable("awv") {
		c.addFinding(Problem, "the plugin needs awv on the PATH")
		return
	}
	c.addFinding(OK, "the plugin has been installed")
}
