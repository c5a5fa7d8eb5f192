// Package doctor checks the requirements of live viewing: directories, hooks and the relay. It changes no settings.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/hooks"
	"github.com/agentic-workflow-viewer/awv/hooks/install"
)

const (
	relayTimeout         = 2 * time.Second
	dataDirectorySubject = "awv directory"
)

// Severity classifies a finding.
type Severity string

// The severities. Note marks something that is absent but optional.
const (
	OK      Severity = "ok"
	Note    Severity = "note"
	Problem Severity = "problem"
)

// Finding is the result of one check. The Message of a Problem includes the fix.
type Finding struct {
	Severity Severity
	Subject  string
	Message  string
}

// Setup identifies the installation to check.
type Setup struct {
	Program          install.Program
	ProjectDirectory string
	CLIs             []*agentdir.CLI
}

// RunChecks checks the user's configuration and the project's.
func RunChecks(ctx context.Context, setup Setup) []Finding {
	var findings []Finding
	dataDir, err := datadir.Locate()
	if err != nil {
		findings = append(findings, newFinding(Problem, dataDirectorySubject, err.Error()))
	} else {
		findings = append(findings, checkDataDirectory(dataDir))
		findings = append(findings, checkStorage(setup, dataDir)...)
	}
	for _, cli := range setup.CLIs {
		findings = append(findings, checkCLI(ctx, setup, cli)...)
	}
	relay := hooks.FindRelay(dataDir)
	return append(findings, describeTraceEndpoint(relay), checkRelay(ctx, relay))
}

// describeTraceEndpoint explains how a program sends its OpenTelemetry spans to relay, which may be nil.
func describeTraceEndpoint(relay *hooks.Relay) Finding {
	const subject, variable = "OpenTelemetry", "OTEL_EXPORTER_OTLP_ENDPOINT"
	switch {
	case relay == nil:
		return newFinding(Note, subject, "to watch a program's traces, set "+variable+" to the URL of a running relay")
	case strings.TrimRight(os.Getenv(variable), "/") == relay.URL:
		return newFinding(OK, subject, variable+" points to the relay")
	default:
		return newFinding(Note, subject, "to watch a program's traces, set "+variable+"="+relay.URL)
	}
}

func newFinding(severity Severity, subject, message string) Finding {
	return Finding{Severity: severity, Subject: subject, Message: message}
}

func checkDataDirectory(dataDir datadir.Dir) Finding {
	_, err := os.ReadDir(string(dataDir))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return newFinding(OK, dataDirectorySubject, string(dataDir)+" will be created on first use")
	case err != nil:
		return newFinding(Problem, dataDirectorySubject, err.Error()+": set AWV_HOME to a directory that you own")
	case isAccessibleToOthers(dataDir.TokenFile()):
		message := "the token is not private: run `chmod 600 " + dataDir.TokenFile() + "`"
		return newFinding(Problem, dataDirectorySubject, message)
	default:
		return newFinding(OK, dataDirectorySubject, string(dataDir))
	}
}

func isAccessibleToOthers(path string) bool {
	const groupAndOtherPermissions = 0o077
	info, err := os.Stat(path)
	return err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&groupAndOtherPermissions != 0
}

func checkCLI(ctx context.Context, setup Setup, cli *agentdir.CLI) []Finding {
	location, err := cli.Locate()
	if err != nil {
		return []Finding{newFinding(Problem, cli.Name, err.Error())}
	}
	findings := []Finding{checkLogDirectory(location)}
	if cli.Hooks != nil {
		findings = append(findings, checkHooks(ctx, setup, location)...)
	}
	return findings
}

func checkLogDirectory(location agentdir.Location) Finding {
	subject := location.CLI.Name + " logs"
	directory := location.ListLogDirectories()[0]
	_, err := os.ReadDir(directory)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return newFinding(Note, subject, directory+" does not exist yet; the relay will find it when it does")
	case err != nil:
		return newFinding(Problem, subject, err.Error())
	default:
		return newFinding(OK, subject, directory)
	}
}

func checkRelay(ctx context.Context, relay *hooks.Relay) Finding {
	const subject = "relay"
	if relay == nil {
		return newFinding(Note, subject, "not running; start it with `awv relay`")
	}
	ctx, cancel := context.WithTimeout(ctx, relayTimeout)
	defer cancel()
	client, err := relay.Connect(ctx)
	if err == nil {
		// An empty body tests access and stores nothing.
		_, err = client.Call(ctx, relayapi.MethodPost, relayapi.RouteEvent, nil)
	}
	httpError, hasResponse := errors.AsType[relayapi.HTTPError](err)
	switch {
	case relayapi.IsUnauthorized(err) || httpError.Status == http.StatusForbidden:
		message := relay.URL + " refuses hooks from here: set AWV_TOKEN to what `awv token` prints there"
		return newFinding(Problem, subject, message)
	case err != nil && !hasResponse:
		const format = "no relay answers at %s (%v), so hooks are saved offline: " +
			"start or upgrade it, or correct AWV_URL or AWV_PORT"
		return newFinding(Problem, subject, fmt.Sprintf(format, relay.URL, err))
	default:
		return newFinding(OK, subject, "running at "+relay.URL)
	}
}
