// Package agentdir describes where each agent CLI stores its logs and hook settings.
// The flags, the relay's roots, `awv usage`, `awv install` and `awv doctor` are derived from [All].
package agentdir

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/native/userpath"
)

// CLI is the descriptor of one agent CLI.
type CLI struct {
	// ID names the flags: --ID-dir for the relay, and --ID for install and uninstall.
	ID string
	// Name is the display name.
	Name string
	// DirectoryVariable is the environment variable that overrides DefaultDirectory.
	DirectoryVariable string
	// VariableSubdirectory is set if DirectoryVariable names the parent of the CLI's directory.
	VariableSubdirectory string
	// DefaultDirectory is the CLI's per-user directory. It may start with ~.
	DefaultDirectory string
	// LogDirectories hold the session logs, relative to the CLI's directory. The first one receives new sessions.
	// The relay reads only these and IndexFiles, because the other files hold credentials.
	LogDirectories []string
	// LogPatterns, if set, restricts each log directory to the files and subdirectories that match one of them.
	// They are relative to that directory, with forward slashes and the syntax of [filepath.Match]. See [PathFilter].
	LogPatterns []string
	// LogFileVariable optionally names the environment variable that moves the CLI's database to another file.
	// A relative value starts at the CLI's directory.
	LogFileVariable string
	// IndexFiles hold data about all sessions, such as their titles, relative to the CLI's directory.
	IndexFiles []string
	// SidecarSuffix is set if the session log NAME+SidecarSuffix has its sidecar files in the sibling directory NAME.
	SidecarSuffix string
	// Hooks is nil if the CLI does not run hooks.
	Hooks *Hooks
}

// Hooks describes the hook settings of a CLI, which have the shape {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}.
type Hooks struct {
	// SettingsFile is the name of the file that `awv install` edits, in the CLI's directory or in ProjectDirectory.
	SettingsFile string
	// LocalSettingsFile optionally names a second file in ProjectDirectory. awv removes hooks from it but adds none.
	LocalSettingsFile string
	// ProjectDirectory holds a project's settings, relative to the project root.
	ProjectDirectory string
	// ProjectVariable optionally names the environment variable that gives hooks the CLI's start directory.
	ProjectVariable string
	// PluginDirectory optionally holds the installed versions of awv's plugin, relative to the CLI's directory.
	PluginDirectory string
	// Events are the hook events that awv records.
	Events []string
	// MinVersions maps an event to the first version whose settings may name it, such as "v2.1.101".
	MinVersions map[string]string
	// Executable is run with --version if MinVersions is not empty.
	Executable string
	Dialect    Dialect
}

// Dialect holds the differences in how CLIs interpret hook settings.
type Dialect struct {
	// HasDedicatedFile is true if the settings file holds only hooks, so that uninstall deletes it when it is empty.
	HasDedicatedFile bool
	// AcceptsArgs is true if a handler can name a program and its arguments, which then run without a shell.
	AcceptsArgs bool
	// TrustFile is set if the CLI skips hooks until the user trusts them. It names the TOML file, next to the
	// settings file, that records the decisions and the hooks feature flag.
	TrustFile string
}

// Location is a CLI and its per-user directory, which may not exist.
type Location struct {
	CLI       *CLI
	Directory string
	// LogFile is the full path in [CLI.LogFileVariable], or "".
	LogFile string
}

// DirectoryFlag returns the name of the flag that overrides the CLI's directory.
func (c *CLI) DirectoryFlag() string { return c.ID + "-dir" }

// Locate returns the CLI's location from the environment, or its default location.
func (c *CLI) Locate() (Location, error) {
	directory, err := userpath.ExpandEnv(c.DirectoryVariable, c.DefaultDirectory)
	if err == nil && os.Getenv(c.DirectoryVariable) != "" {
		directory = filepath.Join(directory, c.VariableSubdirectory)
	}
	logFile := os.Getenv(c.LogFileVariable)
	if logFile != "" && !filepath.IsAbs(logFile) {
		logFile = filepath.Join(directory, logFile)
	}
	return Location{CLI: c, Directory: directory, LogFile: logFile}, err
}

// DescribeDefaults returns the sources of the CLI's directory in order of precedence, for help texts.
func (c *CLI) DescribeDefaults() string {
	return "$" + path.Join(c.DirectoryVariable, c.VariableSubdirectory) + " or " + c.DefaultDirectory
}

// ListLogDirectories returns the full paths of [CLI.LogDirectories], followed by LogFile if it is set.
func (l Location) ListLogDirectories() []string {
	paths := l.resolvePaths(l.CLI.LogDirectories)
	if l.LogFile != "" {
		paths = append(paths, l.LogFile)
	}
	return paths
}

// ListIndexFiles returns the full paths of [CLI.IndexFiles].
func (l Location) ListIndexFiles() []string { return l.resolvePaths(l.CLI.IndexFiles) }

func (l Location) resolvePaths(relativePaths []string) []string {
	paths := make([]string, len(relativePaths))
	for i, relativePath := range relativePaths {
		paths[i] = filepath.Join(l.Directory, relativePath)
	}
	return paths
}

// FilterWithHooks returns the CLIs in clis that run hooks.
func FilterWithHooks(clis []*CLI) []*CLI {
	return slices.DeleteFunc(slices.Clone(clis), func(cli *CLI) bool { return cli.Hooks == nil })
}

// FormatNames returns the display names of clis as "A, B conjunction C".
func FormatNames(clis []*CLI, conjunction string) string {
	names := make([]string, len(clis))
	for i, cli := range clis {
		names[i] = cli.Name
	}
	return joinList(names, conjunction)
}

// FormatDirectories returns the directories of locations as "A, B conjunction C".
func FormatDirectories(locations []Location, conjunction string) string {
	directories := make([]string, len(locations))
	for i, location := range locations {
		directories[i] = location.Directory
	}
	return joinList(directories, conjunction)
}

func joinList(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	lastIndex := len(items) - 1
	return strings.Join(items[:lastIndex], ", ") + " " + conjunction + " " + items[lastIndex]
}
