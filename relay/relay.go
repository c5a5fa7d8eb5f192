// Package relay assembles the local server that streams logs to the page while agents write them.
package relay

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/agentdir"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
	"github.com/agentic-workflow-viewer/awv/relay/catalog"
	"github.com/agentic-workflow-viewer/awv/relay/eventapi"
	"github.com/agentic-workflow-viewer/awv/relay/flowapi"
	"github.com/agentic-workflow-viewer/awv/relay/server"
	"github.com/agentic-workflow-viewer/awv/relay/socket"
	"github.com/agentic-workflow-viewer/awv/web"
)

const (
	readHeaderTimeout = 10 * time.Second
	shutdownTimeout   = time.Second
)

// Config configures a relay.
type Config struct {
	// DataDir is awv's data directory.
	DataDir datadir.Dir
	// Host is the address that the listener is bound to. It selects the access rules.
	Host  string
	Token string
	// AgentLocations are the agent CLIs whose logs the relay watches.
	AgentLocations []agentdir.Location
	// WorkDir is the project in which the relay was started.
	WorkDir string
	// RunsDir holds the builder's run records. The default is a subdirectory of the data directory.
	RunsDir string
}

// Serve handles requests on listener until ctx is canceled or a client requests [relayapi.RouteStop].
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	config.RunsDir = cmp.Or(config.RunsDir, config.DataDir.RunsDirectory())
	// The journal directory must exist to be watched. If it cannot be created, the first event reports the error.
	_ = datadir.MakeDir(config.DataDir.LogsDirectory())
	go releaseMemoryAfterBursts(ctx)
	runCatalog := catalog.Start(ctx, config.CatalogConfig())

	site, siteErr := web.LoadSite()
	routes := server.New(server.Config{Token: config.Token, Host: config.Host, Site: site, SiteErr: siteErr})
	routes.HandleFunc("POST "+relayapi.RouteStop, func(w http.ResponseWriter, _ *http.Request) {
		server.WriteJSON(w, http.StatusOK, relayapi.Acknowledgement{OK: true})
		cancel()
	})
	routes.Handle("GET "+relayapi.RouteLive, socket.NewHandler(runCatalog))
	routes.Handle("POST "+relayapi.RouteOpen, newOpenHandler(runCatalog))
	mountPrices(routes, config.DataDir)
	eventapi.Mount(ctx, routes, eventapi.Config{DataDir: config.DataDir, NotifyChange: runCatalog.NotifyChange})

	flowRunner := flowapi.NewRunner(config.RunsDir, config.WorkDir)
	flowapi.Mount(ctx, routes, flowRunner)
	defer func() {
		cancel()
		flowRunner.Wait()
		runCatalog.Wait()
	}()
	return serveUntilCanceled(ctx, listener, routes)
}

func serveUntilCanceled(ctx context.Context, listener net.Listener, handler http.Handler) error {
	httpServer := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readHeaderTimeout,
		// Requests are canceled with ctx, so that open streams do not delay the shutdown.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- httpServer.Serve(listener) }()
	select {
	case err := <-serveErr:
		return err
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if err := httpServer.Shutdown(shutdownCtx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return httpServer.Close()
}
