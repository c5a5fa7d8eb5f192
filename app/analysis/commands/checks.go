package commands

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/diagnostic"
	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// CheckKind is what a check verifies.
type CheckKind uint8

// The kinds of check.
const (
	notCheck CheckKind = iota
	Test
	Build
	TypeCheck
	Lint
)

// Verdict is the result of one execution of a check.
type Verdict uint8

// The verdicts.
const (
	// Unknown means that the check may not have run, or that the log does not show its result.
	Unknown Verdict = iota
	Passed
	Failed
)

// Check is one execution of a test, build or lint command.
type Check struct {
	Kind    CheckKind
	Verdict Verdict
	// IsDetached is set if the CLI ran the command in the background, so that its Verdict is Unknown.
	IsDetached bool
	// Name is the tool, such as "pytest" or "go test", or the name of a project's task, such as "test:unit".
	Name string
	// IsTask is set for a task of a runner such as npm or make, which may run any tool.
	IsTask bool
	// Language is that of the tool or its runner, or "" for a runner that serves any language.
	Language string
	// Directory is absolute or relative to the agent's working directory.
	Directory string
	// Targets are the files and directories that the check is limited to, relative to Directory.
	Targets []string
	// Filter holds the test names or packages that the check is limited to, separated by "|".
	Filter string
	// Sources are those of the output's problems that are attributed to this check.
	Sources []diagnostic.Source
}

// GoPackageSuffix ends a target that is one Go package without those below it.
const GoPackageSuffix = "*.go"

// The values of [Check.Language].
const (
	Go         = "go"
	Rust       = "rust"
	javaScript = "javascript"
	python     = "python"
)

func classifyTool(name string) (kind CheckKind, language string) {
	switch name {
	case "pytest", "py.test", "unittest", "tox", "nox":
		return Test, python
	case "mypy", "pyright", "basedpyright", "ty":
		return TypeCheck, python
	case "ruff", "flake8", "pylint":
		return Lint, python
	case "jest", "vitest", "mocha", "ava", "playwright":
		return Test, javaScript
	case "tsc", "vue-tsc", "tsgo":
		return TypeCheck, javaScript
	case "eslint", "biome", "oxlint", "stylelint":
		return Lint, javaScript
	case "gotestsum":
		return Test, Go
	case "golangci-lint", "staticcheck":
		return Lint, Go
	case "rspec", "phpunit", "ctest", "bats":
		return Test, name
	case "rubocop", "shellcheck":
		return Lint, name
	}
	return notCheck, ""
}

// classifyRunner accepts the programs whose first operand is a task or a subcommand.
func classifyRunner(name string) (language string, isRunner bool) {
	switch name {
	case "npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "next", "vite", "ng":
		return javaScript, true
	case "go":
		return Go, true
	case "cargo":
		return Rust, true
	case "mix", "dotnet", "swift", "zig", "mvn", "mvnw", "gradle", "gradlew", "rake", "flutter":
		return strings.TrimSuffix(name, "w"), true
	case "manage.py":
		return python, true
	case "make", "just", "task", "mise", "bazel":
		return "", true
	}
	return "", false
}

func isCheckProgram(name string) bool {
	kind, _ := classifyTool(name)
	_, isRunner := classifyRunner(name)
	return kind != notCheck || isRunner || classifyScript(name) != notCheck
}

// classifyScript returns the kind that the name of a shell script, such as "run-tests.sh", suggests.
func classifyScript(name string) CheckKind {
	if stem, isScript := strings.CutSuffix(name, ".sh"); isScript {
		return classifyTask(stem)
	}
	return notCheck
}

// classifyTask returns the kind that a name such as "test:unit" or "type-check" suggests.
func classifyTask(name string) CheckKind {
	if containsAny(name, "/", ".", "watch", "serve", "install", "clean", "generate") {
		return notCheck
	}
	if containsAny(name, "typecheck", "type-check", "check-types", "check:types") {
		return TypeCheck
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return strings.ContainsRune(":-_", r) }) {
		switch word {
		case "test", "tests", "e2e", "nextest":
			return Test
		case "build", "compile":
			return Build
		case "tsc", "dialyzer":
			return TypeCheck
		case "lint", "vet", "clippy", "credo":
			return Lint
		}
	}
	if name == "check" {
		return Lint
	}
	return notCheck
}

// launcherValueOptions are the options of launchers and task runners whose value is the next word.
var launcherValueOptions = []string{
	"-C", "--cwd", "--prefix", "--dir", "--directory", "--project", "--filter", "-F", "--workspace", "-w",
	"--with", "--extra", "--group", "--python", "--package", "-p", "-f", "--env-file",
}

// findLaunchedProgram returns the arguments from the program on that a launcher such as npx or `uv run` starts.
func findLaunchedProgram(name string, arguments []shell.Word) (options []option, launched []shell.Word) {
	options, rest := splitSubcommand(arguments, launcherValueOptions...)
	if len(rest) == 0 {
		return nil, nil
	}
	switch name {
	case "npx", "bunx", "pnpx", "uvx", "time":
		return options, rest
	case "rtk":
		if isOneOf(rest[0].Text, "test", "err", "proxy") {
			return options, rest[1:]
		}
		return options, rest
	case "python", "py", "coverage":
		if _, isModule := findOption(options, "-m"); isModule || rest[0].Text == "manage.py" {
			return nil, rest
		}
	case "bash", "sh":
		return nil, rest
	case "docker", "docker-compose", "podman":
		// The options and the image before the program cannot be told from its arguments, except by its name.
		index := slices.IndexFunc(rest, func(word shell.Word) bool { return isCheckProgram(word.Text) })
		if index > 0 && hasArgument(rest[:index], "run", "exec") {
			return nil, rest[index:]
		}
	case "pnpm", "yarn", "bun":
		if kind, _ := classifyTool(rest[0].Text); kind != notCheck {
			return options, rest
		}
	}
	isRun := rest[0].Text == "run" && isOneOf(name, "uv", "poetry", "pipenv", "pdm", "hatch", "coverage")
	isExec := isOneOf(rest[0].Text, "exec", "dlx", "x") && isOneOf(name, "npm", "pnpm", "yarn", "bun", "bundle", "mise")
	if !isRun && !isExec {
		return nil, nil
	}
	laterOptions, launched := splitSubcommand(rest[1:], launcherValueOptions...)
	return append(options, laterOptions...), launched
}

// removeLaunchers returns the program that the command finally runs, and the options of its launchers.
func removeLaunchers(command *shell.Command) (program shell.Invocation, options []option) {
	const maxLaunchers = 3
	program = shell.Invocation{Name: normalizeProgram(command.Name), Arguments: command.Arguments}
	for range maxLaunchers {
		launcherOptions, launched := findLaunchedProgram(program.Name, program.Arguments)
		if len(launched) == 0 {
			break
		}
		options = append(options, launcherOptions...)
		program = shell.Invocation{Name: normalizeProgram(path.Base(launched[0].Text)), Arguments: launched[1:]}
	}
	return program, options
}

// recognizeCheck returns the check that s runs. Its Kind is notCheck if there is none.
func recognizeCheck(s step) Check {
	program, options := removeLaunchers(s.Command)
	if hasArgument(program.Arguments, informationalOptions...) {
		return Check{}
	}
	check := Check{Name: program.Name}
	arguments := program.Arguments
	check.Kind, check.Language = classifyTool(program.Name)
	if language, isRunner := classifyRunner(program.Name); isRunner {
		var runnerOptions []option
		check, runnerOptions, arguments = recognizeTask(program, language)
		options = append(options, runnerOptions...)
	} else if kind := classifyScript(program.Name); kind != notCheck {
		check = Check{Kind: kind, Name: strings.TrimSuffix(program.Name, ".sh"), IsTask: true}
	} else if program.Name == "node" && hasArgument(arguments, "--test") {
		check = Check{Kind: Test, Name: "node --test", Language: javaScript}
	} else if len(arguments) > 0 {
		switch subcommand := arguments[0].Text; {
		case isOneOf(subcommand, "install", "version", "init", "format", "fmt", "list", "config", "cache", "rule"):
			return Check{}
		case program.Name == "playwright" && subcommand != "test":
			return Check{}
		case isOneOf(subcommand, "run", "check", "ci", "lint", "discover") || program.Name == "playwright":
			arguments = arguments[1:]
		}
	}
	if check.Kind != notCheck {
		check.setScope(s, options, arguments)
	}
	return check
}

// recognizeTask returns the check of a runner, the options before the task's name and the arguments after it.
func recognizeTask(program shell.Invocation, language string) (Check, []option, []shell.Word) {
	options, rest := splitSubcommand(program.Arguments, launcherValueOptions...)
	for len(rest) > 0 && (strings.HasPrefix(rest[0].Text, "+") || strings.Contains(rest[0].Text, "=")) {
		rest = rest[1:] // A toolchain of Cargo, or a variable of make.
	}
	isToolchain := language == Go || language == Rust
	hasRun := len(rest) > 0 && isOneOf(rest[0].Text, "run", "run-script", "task") && !isToolchain
	if hasRun {
		var laterOptions []option
		laterOptions, rest = splitSubcommand(rest[1:], launcherValueOptions...)
		options = append(options, laterOptions...)
	}
	if len(rest) == 0 {
		if program.Name == "make" {
			return Check{Kind: Build, Name: "build", IsTask: true}, options, nil
		}
		return Check{}, nil, nil
	}
	task := rest[0].Text
	check := Check{Kind: classifyTask(task), Name: task, IsTask: true, Language: language}
	isBunTest := program.Name == "bun" && task == "test" && !hasRun && len(options) == 0
	if isToolchain || isBunTest || program.Name == "manage.py" {
		check.Name = program.Name + " " + task
		check.IsTask = false
	}
	if check.Name == "cargo check" {
		check.Kind = Build
	}
	return check, options, rest[1:]
}

var (
	informationalOptions = []string{
		"--help",
		"-h",
		"--version",
		"--collect-only",
		"--co",
		"--listTests",
		"-list",
		"--init",
	}
	directoryOptions = []string{"-C", "--cwd", "--prefix", "--dir", "--directory"}
	filterOptions    = []string{
		"-k", "-m", "-t", "-run", "-g", "--grep", "--testNamePattern", "--test-name-pattern", "--test", "--tests",
		"--filter", "-F", "-p", "--package", "--project", "--workspace",
	}
)

// setScope sets the Directory, Targets and Filter of c from its launchers' options and its own arguments.
func (c *Check) setScope(s step, launcherOptions []option, arguments []shell.Word) {
	arguments = slices.DeleteFunc(slices.Clone(arguments), func(word shell.Word) bool { return word.Text == "--" })
	valueOptions := slices.Concat(directoryOptions, filterOptions, []string{
		"-o", "-c", "-n", "-j", "--config", "--reporter", "--timeout", "-timeout", "-count", "-tags", "--tb", "--ext",
		"--max-warnings", "--maxfail", "--ignore", "--cov", "--features", "--format", "-ldflags", "--manifest-path",
	})
	options, operands := splitArguments(arguments, valueOptions...)
	options = append(options, launcherOptions...)
	c.Directory = s.directory
	if directory, ok := findOption(options, directoryOptions...); ok {
		c.Directory = s.resolveDirectory(directory)
	}
	var filters []string
	for _, candidate := range options {
		if isOneOf(candidate.name, filterOptions...) && candidate.value.Text != "" {
			filters = append(filters, candidate.value.Text)
		}
	}
	for _, operand := range operands {
		target, testName, hasTestName := strings.Cut(operand.Text, "::")
		switch {
		case c.Language == Rust && operand.Text != "run":
			filters = append(filters, operand.Text)
		case c.Language == Rust:
		case hasTestName:
			filters = append(filters, strings.ReplaceAll(testName, "::", "."))
			fallthrough
		default:
			c.Targets = append(c.Targets, strings.Clone(c.normalizeTarget(target)))
		}
	}
	if len(c.Targets) == 0 {
		c.Targets = []string{c.normalizeTarget(".")}
	}
	c.Filter = strings.Clone(strings.Join(filters, "|"))
}

func (c *Check) normalizeTarget(target string) string {
	if directory, isRecursive := strings.CutSuffix(target, "..."); isRecursive {
		return path.Clean(cmp.Or(directory, "."))
	}
	if strings.HasPrefix(c.Name, "go ") && !strings.HasSuffix(target, ".go") {
		return path.Join(target, GoPackageSuffix)
	}
	return path.Clean(target)
}
