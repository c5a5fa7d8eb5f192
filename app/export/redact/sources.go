package redact

import (
	"path"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// contentKind is what a file or the output of a command contains.
type contentKind uint8

const (
	ordinaryContent contentKind = iota
	userContent
	personContent
	// authorListContent is the output of git blame or git shortlog.
	authorListContent
	hostContent
	secretContent
)

// outputContext is what a call reveals about its output.
type outputContext struct {
	content contentKind
	// isMixed is set if commands with ordinary content write to the same output.
	isMixed bool
}

const (
	// fileReaders print the files that they are given.
	fileReaders wordList = " cat head tail less more bat nl sed awk grep rg jq yq cut tr base64 xxd strings type" +
		" Get-Content "
	// streamFilters pass on what they read from a pipe.
	streamFilters wordList = " tee sort uniq python python3 rev fold column echo "
	// silentPrograms print nothing when they succeed.
	silentPrograms wordList = " cd export set source . true test [ sleep mkdir local "
)

// classifyCall classifies the output of event, whose Command parses to commands.
func classifyCall(event Event, commands []shell.Command) outputContext {
	// A Codex script and an MCP tool have their command in a field.
	scripts := slices.Concat(findStringFields(event.Command, "cmd"), findStringFields(event.Input, "cmd", "command"))
	for _, script := range scripts {
		embedded, _ := shell.Parse(script) // The commands before a syntax error are still valid.
		if context := classifyCommands(embedded, false); context.content != ordinaryContent {
			context.isMixed = context.isMixed || strings.Count(event.Command, "cmd") > 1
			return context
		}
	}
	if event.Command != "" {
		return classifyCommands(commands, false)
	}
	toolWords := splitName(event.Tool)
	isReader := slices.ContainsFunc(toolWords, wordList(" read get view cat access reveal ").contains)
	if !isReader {
		return outputContext{}
	}
	if classifyName(event.Tool) >= keyName {
		return outputContext{content: secretContent}
	}
	for _, filePath := range findStringFields(event.Input, "path") {
		if content := classifyPath(filePath); content != ordinaryContent {
			return outputContext{content: content}
		}
	}
	return outputContext{}
}

// classifyCommands classifies the combined output of commands. isRemote is set inside a remote shell.
func classifyCommands(commands []shell.Command, isRemote bool) outputContext {
	var context outputContext
	capturesSecret := slices.ContainsFunc(commands, func(command shell.Command) bool {
		return command.InSubstitution && classifyInvocation(command.Invocation, isRemote) == secretContent
	})
	// pending is the content of the current pipeline so far.
	pending := ordinaryContent
	isSubstituted := func(command shell.Command) bool { return command.InSubstitution }
	printed := slices.DeleteFunc(slices.Clone(commands), isSubstituted)
	for i, command := range printed {
		content := max(classifyInvocation(command.Invocation, isRemote), classifyStdin(command))
		isEcho := command.Name == "echo" || command.Name == "printf"
		hasExpansion := func(word shell.Word) bool { return word.HasExpansion }
		if isEcho && capturesSecret && slices.ContainsFunc(command.Arguments, hasExpansion) {
			content = secretContent
		}
		if fileReaders.contains(command.Name) || streamFilters.contains(command.Name) {
			content = max(content, pending)
		}
		pending = content
		if i+1 < len(printed) && printed[i+1].PipelineID == command.PipelineID &&
			printed[i+1].PipelineIndex > command.PipelineIndex {
			continue
		}
		pending = ordinaryContent
		isSilent := command.Name == "" || silentPrograms.contains(command.Name) || isEcho && len(command.Arguments) == 0 ||
			slices.ContainsFunc(command.Redirections, shell.Redirection.WritesStdout)
		if isSilent {
			continue
		}
		differs := content == ordinaryContent || context.content != ordinaryContent && content != context.content
		context.isMixed = context.isMixed || differs
		context.content = max(context.content, content)
	}
	return context
}

func classifyStdin(command shell.Command) contentKind {
	for _, redirection := range command.Redirections {
		if redirection.Operator == "<" && fileReaders.contains(command.Name) {
			return classifyPath(redirection.Target.Text)
		}
	}
	return ordinaryContent
}

func classifyInvocation(invocation shell.Invocation, isRemote bool) contentKind {
	name, arguments := invocation.Name, invocation.Arguments
	content := ordinaryContent
	switch {
	case name == "echo", name == "printf":
		for _, argument := range arguments {
			for _, variable := range argument.Variables {
				variableContent := classifyVariable(variable)
				if variableContent == secretContent || len(arguments) == 1 && argument.Text[0] == '$' {
					content = max(content, variableContent)
				}
			}
		}
	case name == "printenv":
		for _, argument := range arguments {
			content = max(content, classifyVariable(argument.Text))
		}
	case fileReaders.contains(name):
		content = classifyReader(invocation)
	case name == "whoami", name == "logname", name == "id" && hasArgument(arguments, " -un -nu "),
		len(arguments) == 1 && arguments[0].Text == "whoami":
		content = userContent
	case name == "hostname" && !hasArgument(arguments, " -i -I "),
		name == "scutil" && hasArgument(arguments, " --get "),
		name == "uname" && len(arguments) == 1 && arguments[0].Text == "-n":
		content = hostContent
	case name == "git" && hasArgument(arguments, " config ") && arguments[len(arguments)-1].Text == "user.name":
		content = personContent
	case name == "git" && slices.ContainsFunc(arguments, isAuthorFormat):
		content = personContent
	case name == "git" && hasArgument(arguments, " blame shortlog "):
		content = authorListContent
	case printsSecret(invocation):
		content = secretContent
	case wordList(" ssh docker podman kubectl oc ").contains(name) && !isRemote:
		content = classifyRemoteCommand(arguments)
	}
	return content
}

// isAuthorFormat reports whether argument makes git log print only the name of an author or committer.
func isAuthorFormat(argument shell.Word) bool {
	format := argument.Text[strings.LastIndexAny(argument.Text, "=:")+1:]
	return wordList(" %an %aN %cn %cN ").contains(format)
}

// classifyReader classifies the files of a reader, and the field that jq or yq selects.
func classifyReader(invocation shell.Invocation) contentKind {
	operands := listOperands(invocation.Arguments)
	if !wordList(" grep rg sed awk jq yq ").contains(invocation.Name) || len(operands) == 0 {
		return classifyPaths(operands)
	}
	if hasArgument(invocation.Arguments, " -l -c -q -rl --files --count ") && invocation.Name != "jq" {
		return ordinaryContent
	}
	program := operands[0].Text
	if strings.HasSuffix(invocation.Name, "q") && consistsOf(program, base64URL|dot) && classifyName(program) >= keyName {
		return secretContent
	}
	return classifyPaths(operands[1:])
}

// classifyRemoteCommand classifies the command that ssh, docker exec or kubectl exec runs.
func classifyRemoteCommand(arguments []shell.Word) contentKind {
	for i, argument := range arguments {
		if wordList(" cat printenv echo base64 vault ").contains(argument.Text) {
			return classifyInvocation(shell.Invocation{Name: argument.Text, Arguments: arguments[i+1:]}, true)
		}
		if i == len(arguments)-1 && strings.Contains(argument.Text, " ") {
			commands, _ := shell.Parse(argument.Text) // The commands before a syntax error are still valid.
			if context := classifyCommands(commands, true); !context.isMixed {
				return context.content
			}
		}
	}
	return ordinaryContent
}

func classifyVariable(name string) contentKind {
	switch {
	case name == "USER", name == "LOGNAME", name == "USERNAME":
		return userContent
	case name == "HOSTNAME":
		return hostContent
	case name != "PWD" && name != "PASS" && name != "pass" && classifyName(name) >= keyName:
		return secretContent
	}
	return ordinaryContent
}

// printsSecret reports whether invocation asks a secret manager or a generator for a secret.
func printsSecret(invocation shell.Invocation) bool {
	arguments := invocation.Arguments
	has := func(names wordList) bool { return hasArgument(arguments, names) }
	switch invocation.Name {
	case "kubectl", "oc":
		namesSecret := slices.ContainsFunc(arguments, func(word shell.Word) bool {
			resource, _, _ := strings.Cut(word.Text, "/")
			return resource == "secret" || resource == "secrets"
		})
		formats := findOptionValues(arguments, "-o", "--output", "--template")
		printsData := len(formats) > 0 && formats[0].value != "name" && formats[0].value != "wide"
		return namesSecret && has(" get ") && printsData || has(" create whoami ") && has(" token -t ")
	case "aws":
		return has(" get-secret-value batch-get-secret-value get-login-password get-authorization-token"+
			" --with-decryption get-random-password ") ||
			has(" configure ") && has(" get ") && endsWithSecretName(arguments)
	case "gcloud":
		return has(" print-access-token print-identity-token ") || has(" secrets ") && has(" access ")
	case "az":
		return has(" get-access-token ") || has(" secret credential ") && has(" show ") || has(" keys ") && has(" list ")
	case "vault", "bao":
		return has(" get read unwrap ")
	case "op":
		return has(" read --reveal ")
	case "pass", "gopass":
		return has(" show ") || len(arguments) == 1 && strings.Contains(arguments[0].Text, "/")
	case "security":
		return has(" find-generic-password find-internet-password ") && has(" -w -g ")
	case "bw", "secret-tool", "keyring":
		return has(" get lookup ")
	case "doppler", "infisical":
		return has(" secrets ") && has(" get download ")
	case "sops", "ansible-vault":
		return has(" -d --decrypt decrypt view ")
	case "gh", "glab", "fly", "flyctl", "heroku":
		return has(" auth ") && has(" token ") || has(" auth:token ") ||
			has(" config:get ") && endsWithSecretName(arguments)
	case "terraform", "tofu", "pulumi", "git", "npm":
		return has(" output config ") && endsWithSecretName(arguments)
	case "openssl":
		return has(" rand ")
	}
	isSettingLookup := has(" config CONFIG ") && has(" get GET --get ")
	return invocation.Name == "pwgen" || isSettingLookup && endsWithSecretName(arguments)
}

func classifyPaths(words []shell.Word) contentKind {
	content := ordinaryContent
	for _, word := range words {
		content = max(content, classifyPath(word.Text))
	}
	return content
}

// classifyPath classifies a file by its name and directory. Source code is ordinary wherever it is.
func classifyPath(filePath string) contentKind {
	const secretFiles wordList = " .pgpass pgpass.conf .htpasswd .vault-token .vault_pass master.key " +
		"chap-secrets pap-secrets ipsec.secrets creds .creds creds.txt credentials.txt "
	const (
		rawExtensions   wordList = " .txt .key .secret .token .pass "
		dataExtensions  wordList = " .json .yaml .yml .toml .env .ini .conf .properties "
		publicFileStems wordList = " Makefile Dockerfile README LICENSE .gitignore package tsconfig kustomization "
	)
	if filePath == "/etc/hostname" {
		return hostContent
	}
	directory, name := path.Split(strings.ReplaceAll(filePath, `\`, "/"))
	extension := path.Ext(strings.TrimPrefix(name, "."))
	stem := strings.TrimSuffix(name, extension)
	isRaw := extension == "" || rawExtensions.contains(extension)
	inSecretsDirectory := slices.ContainsFunc(strings.Split(directory, "/"), wordList(" secrets .secrets ").contains)
	switch {
	case name == "" || publicFileStems.contains(stem):
	case secretFiles.contains(name),
		isRaw && (classifyName(stem) >= keyName || classifyName(extension) >= keyName) && !containsClass(name, blank) &&
			name != "passwd",
		(isRaw || dataExtensions.contains(extension)) && inSecretsDirectory,
		dataExtensions.contains(extension) && strings.TrimPrefix(stem, ".") == "secrets":
		return secretContent
	}
	return ordinaryContent
}

// endsWithSecretName reports whether the last of arguments is the name of a secret.
func endsWithSecretName(arguments []shell.Word) bool {
	return len(arguments) > 0 && classifyName(arguments[len(arguments)-1].Text) >= keyName
}
