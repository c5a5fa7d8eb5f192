package redact

import (
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// commandKeywords start the commands that are parsed wherever they occur in text, such as in a README or a script.
const commandKeywords = "curl ,mysql,mariadb,sshpass,mongo,redis-cli,valkey-cli,ldap,sqlcmd,mosquitto_," +
	"ipmitool,zip ,htpasswd,openssl,ssh-keygen,smbclient,rabbitmqctl, login ,kubectl,vault ,gh secret,aws s," +
	"az keyvault,echo ,printf ,sudo ,security ,sqlplus ,lftp ,wpa_passphrase ,mc alias ,aws configure ,config set ," +
	"secrets set ,cqlsh ,cypher-shell ,7z ,useradd ,usermod ,xfreerdp "

func buildCommandRules() []rule {
	var rules []rule
	for keyword := range strings.SplitSeq(commandKeywords, ",") {
		match := func(s *scanner, index int) { s.matchEmbeddedCommand(keyword, index) }
		rules = append(rules, rule{keyword: keyword, match: match})
	}
	return rules
}

// matchEmbeddedCommand parses the command line whose program or subcommand contains keyword at index.
func (s *scanner) matchEmbeddedCommand(keyword string, index int) {
	const maxLineSize, maxProgramSize = 1024, 16
	if index < s.commandEnds[keyword] {
		return
	}
	start := skipClassBackward(s.text, index, alnum, maxProgramSize)
	line := s.text[start:min(len(s.text), start+maxLineSize)]
	line = line[:findCommandEnd(line)]
	if s.commandEnds == nil {
		s.commandEnds = map[string]int{}
	}
	s.commandEnds[keyword] = start + min(len(line), maxLineSize*3/4)
	if !mayContainSecret(keyword, line) {
		return
	}
	script := line
	if quote := strings.IndexByte(line, '"'); quote > 0 && line[quote-1] == '\\' {
		script = unescapeQuotes(line)
	}
	commands, _ := shell.Parse(script) // The commands before a syntax error are still valid.
	for _, secret := range findCommandSecrets(commands) {
		if len(script) < len(line) {
			secret.word.End = len(line)
		}
		for _, match := range secret.locate(line) {
			match.start += start
			match.end += start
			s.spans = append(s.spans, match)
		}
	}
}

// mayContainSecret avoids parsing prose and the most frequent harmless commands.
func mayContainSecret(keyword, line string) bool {
	switch keyword {
	case "echo ", "printf ":
		return strings.ContainsAny(line, "|>")
	case "sudo ":
		return strings.Contains(line, "<<<")
	case "security ":
		return strings.HasPrefix(line, keyword) && wordList(" -keychain -password .p12 .pfx ").hasSubstringOf(line)
	case "vault ", "rabbitmqctl", "sqlplus ", "wpa_passphrase ", "mc alias ", "aws configure ", "config set ",
		"secrets set ", "xfreerdp ":
		return true
	}
	return strings.Contains(line, " -")
}

// findCommandEnd returns the end of the command line at the start of text: a line break, or the
// quote, backtick or parenthesis that closes the string or code span around it.
func findCommandEnd(text string) int {
	var openQuote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '\n':
			return i
		case openQuote != 0:
			if c == openQuote {
				openQuote = 0
			}
		case c == '"' || c == '\'':
			isClosing := i > 0 && !isAnyOf(text[i-1], " =") && (i+1 == len(text) || isAnyOf(text[i+1], ",)]}; \r\n`"))
			if isClosing {
				return i
			}
			openQuote = c
		case c == '(' && i > 0 && isAnyOf(text[i-1], "$<"):
			depth++
		case c == ')' && depth > 0:
			depth--
		case isAnyOf(c, "`()"):
			return i
		}
	}
	return len(text)
}

// unescapeQuotes removes the backslashes that a JSON string adds before double quotes.
func unescapeQuotes(line string) string {
	parts := strings.Split(line, `"`)
	for i := range len(parts) - 1 {
		parts[i] = strings.TrimRight(parts[i], `\`)
	}
	return strings.Join(parts, `"`)
}

// wordSecret is a shell word with secret content.
type wordSecret struct {
	word shell.Word
	kind Kind
	// value is the secret part of word.Text.
	value string
}

// locate returns the spans of the secret in script, the source of its word.
func (w wordSecret) locate(script string) []span {
	source := script[w.word.Start:w.word.End]
	if w.kind == Cookie {
		cookies := scanner{text: script[:w.word.End], truncatedAt: -1}
		cookies.matchCookies(w.word.Start + measureQuote(source))
		return cookies.spans
	}
	if w.value == "" || isPlaceholder(w.value) || w.word.HasExpansion && strings.ContainsAny(w.value, "$`") {
		return nil
	}
	// Searching from the value's offset in the word skips an equal user name, as in admin:admin.
	minOffset := min(max(strings.LastIndex(w.word.Text, w.value), 0), len(source))
	match := span{start: w.word.Start, end: w.word.End, kind: w.kind, value: w.value}
	if offset := strings.Index(source[minOffset:], w.value); offset >= 0 {
		match.start += minOffset + offset
		match.end = match.start + len(w.value)
	}
	return []span{match}
}

// findCommandSecrets returns the secrets that commands pass as arguments or on standard input.
func findCommandSecrets(commands []shell.Command) []wordSecret {
	var secrets []wordSecret
	for i, command := range commands {
		secrets = append(secrets, findArgumentSecrets(command.Invocation)...)
		isSecretSink := readsSecretFromStdin(command) || writesSecretFile(command)
		if !isSecretSink {
			continue
		}
		for _, redirection := range command.Redirections {
			if redirection.HereDocument != nil {
				secrets = append(secrets, splitInputSecrets(*redirection.HereDocument)...)
			} else if redirection.Operator == "<<<" {
				secrets = append(secrets, splitInputSecrets(redirection.Target)...)
			}
		}
		producer := command
		if i > 0 && command.PipelineIndex > 0 && commands[i-1].PipelineID == command.PipelineID {
			producer = commands[i-1]
		}
		if producer.Name == "echo" || producer.Name == "printf" {
			for _, operand := range listOperands(producer.Arguments) {
				secrets = append(secrets, splitInputSecrets(operand)...)
			}
		}
	}
	return secrets
}

// splitInputSecrets returns the secret of each line of a word that becomes secret input.
func splitInputSecrets(word shell.Word) []wordSecret {
	const maxLineCount = 64
	var secrets []wordSecret
	lines := strings.SplitN(strings.ReplaceAll(word.Text, `\n`, "\n"), "\n", maxLineCount+1)
	for _, line := range lines[:min(len(lines), maxLineCount)] {
		if match, ok := findLineValue(line, 0, len(line), true); ok {
			secrets = append(secrets, wordSecret{word: word, kind: Password, value: match.value})
		}
	}
	return secrets
}

func readsSecretFromStdin(command shell.Command) bool {
	for _, invocation := range append([]shell.Invocation{command.Invocation}, command.Wrappers...) {
		if wordList(" chpasswd passwd smbpasswd kinit su cryptsetup ").contains(invocation.Name) {
			return true
		}
		for _, argument := range invocation.Arguments {
			isShortOption := len(argument.Text) > 1 && argument.Text[0] == '-' && argument.Text[1] != '-'
			isStdinOption := isShortOption && strings.Contains(argument.Text, "S") || argument.Text == "--stdin"
			if invocation.Name == "sudo" && isStdinOption {
				return true
			}
		}
	}
	const options wordList = " --password-stdin --with-token --with-api-key --passphrase-fd --token-stdin "
	return hasArgument(command.Arguments, options) ||
		hasArgument(command.Arguments, " secret secrets ") && hasArgument(command.Arguments, " put set create add ")
}

func writesSecretFile(command shell.Command) bool {
	for _, redirection := range command.Redirections {
		if redirection.WritesStdout() && classifyPath(redirection.Target.Text) == secretContent {
			return true
		}
	}
	return command.Name == "tee" && classifyPaths(command.Arguments) == secretContent
}
