package install

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
)

const versionTimeout = 10 * time.Second

// EventSupport partitions a CLI's hook events by whether its installed version accepts them.
type EventSupport struct {
	Supported   []string
	Unsupported []string
}

// DetectEventSupport checks the version of cli on the PATH. If that version is unknown, all events are supported.
func DetectEventSupport(ctx context.Context, cli *agentdir.CLI) EventSupport {
	var version string
	if len(cli.Hooks.MinVersions) > 0 {
		version = queryVersion(ctx, cli.Hooks.Executable)
	}
	var support EventSupport
	for _, event := range cli.Hooks.Events {
		minVersion, hasMinimum := cli.Hooks.MinVersions[event]
		if hasMinimum && semver.IsValid(version) && semver.Compare(version, minVersion) < 0 {
			support.Unsupported = append(support.Unsupported, event)
		} else {
			support.Supported = append(support.Supported, event)
		}
	}
	return support
}

// queryVersion returns "v2.1.358" for the output "2.1.358 (Claude Code)". On failure the result is not a valid version.
func queryVersion(ctx context.Context, executable string) string {
	ctx, cancel := context.WithTimeout(ctx, versionTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, executable, "--version")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if err != nil {
		return ""
	}
	version, _, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	return "v" + version
}
