package build

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestDependency_WriteCopy(t *testing.T) {
	const original = "one two two"
	originalDirectory := t.TempDir()
	if err := writeFile(filepath.Join(originalDirectory, "a.go"), []byte(original)); err != nil {
		t.Fatal(err)
	}
	goFiles := []string{"*.go"}
	withPatch := func(path, oldText string) dependency {
		return dependency{included: goFiles, patches: []patch{{path: path, oldText: oldText, newText: "1"}}}
	}

	copyDirectory := t.TempDir()
	if err := withPatch("a.go", "one").writeCopy(originalDirectory, copyDirectory); err != nil {
		t.Fatal(err)
	}
	if content, _ := os.ReadFile(filepath.Join(copyDirectory, "a.go")); string(content) != "1 two two" {
		t.Errorf("patched file = %q, expected %q", content, "1 two two")
	}

	for expectedError, dependency := range map[string]dependency{
		`"three" occurs 0 times`:       withPatch("a.go", "three"),
		`"two" occurs 2 times`:         withPatch("a.go", "two"),
		"patch of b.go does not apply": withPatch("b.go", "one"),
		"matches c.xml":                {included: []string{"c.xml"}},
		"d.go":                         {included: goFiles, excluded: []string{"d.go"}},
	} {
		err := dependency.writeCopy(originalDirectory, t.TempDir())
		if err == nil || !strings.Contains(err.Error(), expectedError) {
			t.Errorf("error = %v, expected one containing %q", err, expectedError)
		}
	}
}

// Package syntax's golden test must also pass with the grammars that the page's build keeps.
func TestPrepareSource_KeepsEveryUsedGrammar(t *testing.T) {
	const moduleDirectory = "../.."
	buildDirectory := t.TempDir()
	if err := prepareSource(t.Context(), moduleDirectory, buildDirectory); err != nil {
		t.Fatal(err)
	}
	// The copy has no tests or fixtures.
	appDirectory := filepath.Join(buildDirectory, "app")
	if err := os.RemoveAll(appDirectory); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(appDirectory, os.DirFS(filepath.Join(moduleDirectory, "app"))); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "go", "test", "-trimpath", "-vet=off", "./app/text/syntax")
	command.Dir = buildDirectory
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestCLI_DoesNotLinkBuildToolsOrGrammars(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../relay/cmd/awv").Output()
	if err != nil {
		t.Fatal(err)
	}
	for path := range strings.FieldsSeq(string(output)) {
		// Chroma's lexers parse 250 files on initialization, which every `awv hook` would wait for.
		if strings.Contains(path, "/web/build") || strings.HasSuffix(path, "chroma/v2/lexers") {
			t.Errorf("awv links %s", path)
		}
	}
}
