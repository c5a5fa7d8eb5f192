//go:build unix

package main

import (
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/agentic-workflow-viewer/awv/app/native/relayhttp"
	"github.com/agentic-workflow-viewer/awv/app/relayapi"
)

// waitForFile returns the content of the file at path once it exists.
func waitForFile(t *testing.T, path string) string {
	t.Helper()
	deadline := time.Now().Add(30 * time.Second)
	for {
		content, err := os.ReadFile(path)
		if err == nil {
			return string(content)
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestDemo_PassesLaunchCodeInsteadOfTokenToBrowser(t *testing.T) {
	// The test is not parallel: a concurrent fork could inherit the script's descriptor and cause ETXTBSY.
	env := newTestEnv(t)
	const script = "#!/bin/sh\nprintf %s \"$*\" > arguments.tmp && mv arguments.tmp arguments\n"
	for _, browserCommand := range []string{"bin/xdg-open", "bin/open"} {
		failOnError(t, os.Chmod(env.writeFile(browserCommand, script), 0o700))
	}
	env.addVariables("PATH=" + env.resolvePath("bin") + ":" + os.Getenv("PATH"))

	printedURL := env.mustRun("demo", "--detach", "--port", "0")
	token := env.mustRun("token")
	if !strings.HasSuffix(printedURL, "token="+token) {
		t.Errorf("printed URL = %s, expected it to end with the token", printedURL)
	}
	browserArguments := waitForFile(t, env.resolvePath("arguments"))
	relayURL, fragment, _ := strings.Cut(browserArguments, "/#")
	parameters, err := url.ParseQuery(fragment)
	failOnError(t, err)
	if strings.Contains(browserArguments, token) || parameters.Get("demo") != "team" {
		t.Fatalf("browser arguments = %s, expected demo=team and no token", browserArguments)
	}
	launchCode := parameters.Get(relayapi.LaunchCodeParameter)
	actual, err := relayhttp.NewClient(relayURL, "").RedeemLaunchCode(t.Context(), launchCode)
	if err != nil || actual != token {
		t.Errorf("the launch code gave %q (%v), expected the token", actual, err)
	}
}
