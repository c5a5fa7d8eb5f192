//go:build !wasm

package relink

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func extractBodies(t *testing.T, module []byte) [][]byte {
	t.Helper()
	input := bytes.NewBuffer(module[headerSize:])
	for input.Len() > 0 {
		sectionID := input.Next(1)[0]
		section, err := readLengthPrefixed(input)
		if err != nil {
			t.Fatal(err)
		}
		if sectionID != codeSectionID {
			continue
		}
		bodies, err := readFunctionBodies(bytes.NewBuffer(section))
		if err != nil {
			t.Fatal(err)
		}
		return bodies
	}
	t.Fatal("the module has no code section")
	return nil
}

// buildTestModule compiles the relink command to wasm.
func buildTestModule(t *testing.T) []byte {
	t.Helper()
	if !isTested(runtime.Version()) {
		t.Skipf("relink is not applied with %s; add the release to isTested to test it", runtime.Version())
	}
	path := filepath.Join(t.TempDir(), "program.wasm")
	command := exec.CommandContext(t.Context(), "go", "build", "-o", path, "./cmd")
	command.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

// A Go release with a different function layout would silently make the page slower.
func TestRewriteModule_RewritesNearlyAllFunctionsWithJumps(t *testing.T) {
	module := buildTestModule(t)
	rewritten, err := rewriteModule(module)
	if err != nil {
		t.Fatal(err)
	}
	rewrittenBodies := extractBodies(t, rewritten)
	var candidateCount, rewrittenCount int
	for i, body := range extractBodies(t, module) {
		if bytes.Contains(body, []byte(setPC+string(rune(opBr)))) {
			candidateCount++
		}
		if !slices.Equal(body, rewrittenBodies[i]) {
			rewrittenCount++
		}
	}
	if candidateCount < 1000 || rewrittenCount < candidateCount*99/100 {
		t.Errorf("rewrote %d of %d functions with jumps, expected 99%% of at least 1000", rewrittenCount, candidateCount)
	}
}

func TestParseFunction_RejectsUnknownInstruction(t *testing.T) {
	const vectorOpcode = 0xfd
	isNoReturn := make([]bool, 1<<16)
	for _, body := range extractBodies(t, buildTestModule(t)) {
		if _, ok := parseFunction(body, isNoReturn); !ok {
			continue
		}
		modified := slices.Insert(bytes.Clone(body), len(body)-1, vectorOpcode, 0)
		if _, ok := parseFunction(modified, isNoReturn); ok {
			t.Errorf("parseFunction accepted a body with opcode %#x", vectorOpcode)
		}
		return
	}
	t.Fatal("parseFunction accepted no function of the module")
}

func TestApply_RewritesOnlyWhenEnabledAndTested(t *testing.T) {
	module := buildTestModule(t)
	for _, testCase := range []struct {
		goVersion, switchValue string
		expectRewrite          bool
	}{
		{goVersion: "go1.26.8", expectRewrite: true},
		{goVersion: "go1.26.8", switchValue: "off"},
		{goVersion: "go1.99.0"},
		{goVersion: "devel go1.99-abcdef"},
	} {
		t.Setenv(switchVariable, testCase.switchValue)
		output, err := Apply(module, testCase.goVersion)
		isRewritten := !bytes.Equal(output, module)
		if err != nil || isRewritten != testCase.expectRewrite {
			t.Errorf("%+v: rewritten is %t, error %v", testCase, isRewritten, err)
		}
	}
}
