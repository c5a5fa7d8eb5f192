package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFilePattern = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// collectThirdPartyLicences concatenates the licences of Go, the price data and every module in a binary or the page.
func collectThirdPartyLicences() ([]byte, error) {
	directories, err := findDependencyDirectories()
	if err != nil {
		return nil, err
	}
	var notices bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(directories)) {
		text, err := readLicences(directories[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		fmt.Fprintf(&notices, "%s\n%s\n\n%s\n", name, strings.Repeat("=", len(name)), text)
	}
	return notices.Bytes(), nil
}

// findDependencyDirectories maps the name of each dependency to the directory that contains its licence.
func findDependencyDirectories() (map[string]string, error) {
	const moduleTemplate = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}|{{.Dir}}{{end}}{{end}}`
	goRoot, err := runGo(wasmTarget, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	directories := map[string]string{
		"Go": goRoot,
		"github.com/pydantic/genai-prices (model prices)": "app/price",
	}
	for _, target := range append(listNativeTargets(), wasmTarget) {
		mainPackage := cliPackage
		if target == wasmTarget {
			mainPackage = "./wasm"
		}
		output, err := runGo(target, "list", "-deps", "-f", moduleTemplate, mainPackage)
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(output, "\n") {
			if module, directory, ok := strings.Cut(line, "|"); ok {
				directories[module] = directory
			}
		}
	}
	return directories, nil
}

func readLicences(directory string) ([]byte, error) {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, err
	}
	var licences []byte
	for _, entry := range entries {
		if entry.IsDir() || !licenceFilePattern.MatchString(entry.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(directory, entry.Name()))
		if err != nil {
			return nil, err
		}
		licences = append(licences, text...)
		licences = append(licences, '\n')
	}
	if licences == nil {
		return nil, fmt.Errorf("no licence file in %s", directory)
	}
	return licences, nil
}
