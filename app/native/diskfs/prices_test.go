package diskfs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/native/diskfs"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

func TestNewLoader_AppliesPriceOverrides(t *testing.T) {
	for _, test := range []struct {
		overridesJSON   string
		expectedUSD     float64
		expectedProblem string
	}{
		{expectedUSD: 2},
		{overridesJSON: `{"models": {"o3": {"input": 7, "output": 9}}}`, expectedUSD: 7},
		{
			overridesJSON:   `{"models": {"o3": {"in": 7}}}`,
			expectedUSD:     2,
			expectedProblem: `prices.json: invalid price data: json: unknown field "in"`,
		},
	} {
		dataDir := t.TempDir()
		t.Setenv("AWV_HOME", dataDir)
		if test.overridesJSON != "" {
			if err := os.WriteFile(filepath.Join(dataDir, diskfs.PricesFile), []byte(test.overridesJSON), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		logLoader := diskfs.NewLoader()
		actualUSD, _ := logLoader.Price(run.Request{Model: "o3", Tokens: run.Tokens{Input: 1e6}})
		if actualUSD != test.expectedUSD {
			t.Errorf("%s: cost = $%v, expected $%v", test.overridesJSON, actualUSD, test.expectedUSD)
		}
		var actualProblem string
		if problems := logLoader.Problems(); len(problems) > 0 {
			actualProblem = problems[0].String()
		}
		isUnexpected := actualProblem != "" && test.expectedProblem == ""
		if isUnexpected || !strings.Contains(actualProblem, test.expectedProblem) {
			t.Errorf("%s: problem = %q, expected %q", test.overridesJSON, actualProblem, test.expectedProblem)
		}
	}
}
