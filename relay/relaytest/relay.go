package relaytest

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/native/datadir"
	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/relay"
)

// NewConfig returns a configuration whose directories are all under baseDir. It creates none of them.
func NewConfig(baseDir string) relay.Config {
	return relay.Config{
		DataDir:        datadir.Dir(filepath.Join(baseDir, "awv")),
		Token:          "scratch-token",
		AgentLocations: locateAgentsUnder(baseDir),
		WorkDir:        filepath.Join(baseDir, "work"),
	}
}

// StartRelay runs a relay on address, such as "127.0.0.1:0", until stop is called or the test ends.
func StartRelay(t testing.TB, address string, config relay.Config) (client *relayhttp.Client, stop func()) {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	serveErr := make(chan error)
	go func() { serveErr <- relay.Serve(ctx, listener, config) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-serveErr; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return relayhttp.NewClient("http://"+listener.Addr().String(), config.Token), stop
}

// ReadCapture returns the contents of the logs in a fixture, such as "codex/0.177.4/team-v2".
// The keys are the paths at which a relay with config would find them.
func ReadCapture(t testing.TB, fixtureName string, config relay.Config) map[string][]byte {
	t.Helper()
	agentDir := FindFixtureDirectory(config, fixtureName)
	files := map[string][]byte{}
	for _, file := range fixture.Files(t, fixtureName) {
		if relativePath := strings.TrimPrefix(file.Path, fixtureName+"/"); strings.Contains(relativePath, "/") {
			files[filepath.Join(agentDir, relativePath)] = fixture.Read(t, file.Path)
		}
	}
	return files
}

// AppendFile appends data to the file at path. It creates the file and its directory if necessary.
func AppendFile(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := datadir.MakeDir(filepath.Dir(path)); err != nil {
		t.Fatal(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, datadir.FilePerm)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }() // The error of Write is checked.
	if _, err := file.Write(data); err != nil {
		t.Fatal(err)
	}
}
