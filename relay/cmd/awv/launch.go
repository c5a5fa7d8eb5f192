package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/relay"
	"github.com/agentic-workflow-viewer/awv/relay/cmd/awv/internal/instance"
	"github.com/agentic-workflow-viewer/awv/relay/server"
)

const (
	defaultHost = "127.0.0.1"
	defaultPort = 8765
	// relayGCPercent lowers peak memory at a small CPU cost. Most of the heap is the long-lived run catalog.
	relayGCPercent = 50
	// browserTimeout limits the wait for the browser command, which may not exit until the browser does.
	browserTimeout = 2 * time.Second
)

// relayLauncher finds or starts a relay and opens its page, for `awv relay`, `awv demo` and `awv open`.
type relayLauncher struct {
	command *cobra.Command
	clis    []*agentdir.CLI

	host            string
	port            uint16
	runsDirectory   string
	skipsBrowser    bool
	shouldDetach    bool
	isDetachedChild bool
}

// prepareFunc sends a command's requests to the relay, and returns the page's initial view state.
type prepareFunc func(context.Context, *instance.Client) (url.Values, error)

func newRelayLauncher(command *cobra.Command, clis []*agentdir.CLI) *relayLauncher {
	l := &relayLauncher{command: command, clis: clis}
	flags := command.Flags()
	flags.Uint16Var(&l.port, "port", defaultPort, "port to listen on, or $AWV_PORT; 0 picks a free one")
	flags.StringVar(&l.host, "host", defaultHost, "address to listen on")
	addAgentDirectoryFlags(command, clis)
	addRunsDirectoryFlag(command, &l.runsDirectory)
	flags.BoolVar(&l.skipsBrowser, "no-browser", false, "print the page's URL without opening it")
	flags.BoolVar(&l.shouldDetach, "detach", false, "run the relay in the background; its output goes to $AWV_LOG")
	flags.BoolVar(&l.isDetachedChild, "background", false, "run as the child process of --detach")
	flags.Lookup("background").Hidden = true
	return l
}

func (l *relayLauncher) launchRelay(prepareView prepareFunc) error {
	ctx := l.command.Context()
	if err := l.applyPortVariable(); err != nil {
		return err
	}
	config, err := l.buildConfig()
	if err != nil {
		return err
	}
	lock, client, err := instance.AcquireOrConnect(ctx, config.DataDir)
	switch {
	case err != nil:
		return err
	case lock == nil:
		l.reportRunningRelay(client)
	case l.shouldDetach:
		lock.Release()
		childArgs := append([]string{"relay", "--background"}, l.listChangedRelayFlags()...)
		client, err = instance.StartDetached(ctx, config.DataDir, childArgs)
		if err != nil {
			return err
		}
		l.command.PrintErrf("The relay runs in the background (process %d). `awv stop` ends it.\n", client.PID)
	default:
		defer lock.Release()
		return l.serveInForeground(ctx, lock, config, prepareView)
	}
	return l.openPage(ctx, client, prepareView)
}

// applyPortVariable sets the port from $AWV_PORT, unless --port is given.
func (l *relayLauncher) applyPortVariable() error {
	portText := os.Getenv("AWV_PORT")
	if portText == "" || l.command.Flags().Changed("port") {
		return nil
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return newUsageError(fmt.Errorf("AWV_PORT is %q, expected a port number from 0 to %d", portText, math.MaxUint16))
	}
	l.port = uint16(port)
	return nil
}

func (l *relayLauncher) buildConfig() (relay.Config, error) {
	dataDir, dataDirErr := datadir.Locate()
	locations, locationsErr := locateAgents(l.command, l.clis)
	workingDirectory, workingDirectoryErr := os.Getwd()
	runsDirectory, runsDirectoryErr := resolveRunsDirectory(l.runsDirectory)
	config := relay.Config{
		DataDir:        dataDir,
		Host:           cmp.Or(l.host, defaultHost), // An empty host would listen on all interfaces.
		AgentLocations: locations,
		WorkDir:        workingDirectory,
		RunsDir:        runsDirectory,
	}
	return config, cmp.Or(dataDirErr, locationsErr, workingDirectoryErr, runsDirectoryErr)
}

func (l *relayLauncher) reportRunningRelay(client *instance.Client) {
	l.command.PrintErrf("A relay is already running (process %d).\n", client.PID)
	if flags := l.listChangedRelayFlags(); len(flags) > 0 {
		l.command.PrintErrf("It keeps its own settings: to apply %s, run `awv stop` first.\n", strings.Join(flags, " "))
	}
}

// listChangedRelayFlags returns the given flags that configure the server, as --name=value arguments.
func (l *relayLauncher) listChangedRelayFlags() []string {
	names := []string{"port", "host"}
	for _, cli := range l.clis {
		names = append(names, cli.DirectoryFlag())
	}
	names = append(names, runsDirectoryFlag)
	var args []string
	for _, name := range names {
		if flag := l.command.Flags().Lookup(name); flag.Changed {
			args = append(args, "--"+name+"="+flag.Value.String())
		}
	}
	return args
}

func (l *relayLauncher) serveInForeground(
	ctx context.Context, lock *instance.Lock, config relay.Config, prepareView prepareFunc,
) error {
	listener, client, err := lock.Listen(config.Host, int(l.port))
	if err != nil {
		return err
	}
	config.Token = client.Token
	debug.SetGCPercent(relayGCPercent)
	watchedDirectories := agentdir.FormatDirectories(config.AgentLocations, "and")
	l.command.PrintErrf("Listening on %s, and watching %s.\n", listener.Addr(), watchedDirectories)
	if !server.IsLoopback(config.Host) {
		l.command.PrintErrln("Other machines can reach this relay. They need its token, and the traffic is not encrypted.")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	serveResult := make(chan error, 1)
	go func() {
		serveResult <- relay.Serve(ctx, listener, config)
		cancel()
	}()
	openErr := l.openPage(ctx, client, prepareView)
	if openErr != nil {
		cancel()
	}
	return errors.Join(<-serveResult, openErr)
}

// openPage prints the page's URL and, without --no-browser, opens it.
func (l *relayLauncher) openPage(ctx context.Context, client *instance.Client, prepareView prepareFunc) error {
	if l.isDetachedChild {
		return nil // The URL contains the token, which must not be written to the log file.
	}
	viewState, err := prepareView(ctx, client)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintln(l.command.OutOrStdout(), client.PageURL(viewState)); err != nil || l.skipsBrowser {
		return err
	}
	if err := openBrowser(ctx, client, viewState); err != nil {
		l.command.PrintErrln("No browser could be started: open the URL above.")
	}
	return nil
}

// openBrowser returns nil if the browser command succeeds or is still running after browserTimeout.
func openBrowser(ctx context.Context, client *instance.Client, viewState url.Values) error {
	browser.Stdout = nil
	browser.Stderr = nil
	result := make(chan error, 1)
	go func() {
		// Other users can list the browser command's arguments, so its URL must not contain the token.
		launchURL, err := client.CreateLaunchURL(ctx, viewState)
		if err == nil {
			err = browser.OpenURL(launchURL)
		}
		result <- err
	}()
	select {
	case err := <-result:
		return err
	case <-time.After(browserTimeout):
		return nil
	}
}
