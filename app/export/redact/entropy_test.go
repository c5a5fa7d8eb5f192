package redact_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/export/redact/redacttest"
)

func TestText_RemovesRandomTokensWithoutContext(t *testing.T) {
	for _, template := range []string{
		"§", "Use § here.", "https://rpc.example.com/v2/§", "https://example.com/f?code=§==", `{"x": "a\n§"}`,
	} {
		for seed := range 200 {
			token := redacttest.Random(strconv.Itoa(seed), 32)
			if actual := redact.New().Text(strings.ReplaceAll(template, "§", token)); findLeak(actual, token) != "" {
				t.Errorf("%q remains in %q", token, actual)
			}
		}
	}
}

func TestText_RemovesWrappedRemainderOfToken(t *testing.T) {
	actual := redact.New().Text("API_KEY=" + redacttest.Random("wrapped", 72) + "\nq7Zk2\nnext")
	if expected := "API_KEY=[redacted-secret-1]\n[redacted-random-token-1]\nnext"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestText_PreservesProtectedIdentifier(t *testing.T) {
	id := redacttest.Random("id", 24)
	r := redact.New()
	r.Protect(id)
	if actual := r.Text("agent " + id); actual != "agent "+id {
		t.Errorf("the ID became %q", actual)
	}
}
