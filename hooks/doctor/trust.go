package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"github.com/agentic-workflow-viewer/awv/hooks/install"
)

// trustConfig holds the settings in a dialect's trust file that decide whether the CLI runs hooks.
type trustConfig struct {
	path string

	Features featureFlags `toml:"features"`
	Profile  string       `toml:"profile"`
	Profiles map[string]struct {
		Features featureFlags `toml:"features"`
	} `toml:"profiles"`
	Hooks struct {
		State map[string]hookState `toml:"state"`
	} `toml:"hooks"`
}

type featureFlags struct {
	Hooks *bool `toml:"hooks"`
	// LegacyHooks is the feature's name in older versions of Codex.
	LegacyHooks *bool `toml:"codex_hooks"`
}

type hookState struct {
	Enabled *bool `toml:"enabled"`
}

// readTrustConfig reads the TOML file at path. A missing file has no settings.
func readTrustConfig(path string) (trustConfig, error) {
	config := trustConfig{path: path}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return config, nil
	}
	if err != nil {
		return config, err
	}
	if err := toml.Unmarshal(content, &config); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	return config, nil
}

// resolveHooksFeature returns the value of the hooks feature flag, or nil if the file does not set it.
func (c trustConfig) resolveHooksFeature() *bool {
	profileFlags := c.Profiles[c.Profile].Features
	return cmp.Or(profileFlags.Hooks, profileFlags.LegacyHooks, c.Features.Hooks, c.Features.LegacyHooks)
}

// findHookState returns the user's recorded decision for hook. Only the CLI can check that the trusted hash is current.
func (c trustConfig) findHookState(file install.File, hook install.Hook) (hookState, bool) {
	position := fmt.Sprintf(":%s:%d:%d", toSnakeCase(hook.Event), hook.GroupIndex, hook.HandlerIndex)
	if state, ok := c.Hooks.State[file.Path+position]; ok {
		return state, true
	}
	resolvedPath, _ := filepath.EvalSymlinks(file.Path) // An empty path matches no key.
	state, ok := c.Hooks.State[resolvedPath+position]
	return state, ok
}

// checkTrust checks the recorded decisions for hooks, and returns a message that follows the file's path.
func (c trustConfig) checkTrust(file install.File, hooks []install.Hook) (Severity, string) {
	for _, hook := range hooks {
		state, ok := c.findHookState(file, hook)
		if !ok {
			const format = " is not trusted yet, so %s skips it: start %[1]s and accept the hooks, or use /hooks"
			return Note, fmt.Sprintf(format, file.CLI.Name)
		}
		if state.Enabled != nil && !*state.Enabled {
			return Problem, " has its " + hook.Event + " hook disabled in " + c.path + ": enable it with /hooks"
		}
	}
	return OK, ""
}

func toSnakeCase(name string) string {
	var snakeCase strings.Builder
	for i, char := range name {
		if i > 0 && unicode.IsUpper(char) {
			snakeCase.WriteByte('_')
		}
		snakeCase.WriteRune(unicode.ToLower(char))
	}
	return snakeCase.String()
}
