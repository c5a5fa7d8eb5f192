package redact

import (
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/text/shell"
)

// passwordOptionPrograms take a password in the option -p.
const passwordOptionPrograms wordList = " mongo mongosh mongodump mongorestore mongoexport mongoimport" +
	" useradd usermod cqlsh cypher-shell "

// commonPrograms follow an assignment in a command line.
const commonPrograms wordList = " npm npx pnpm yarn bun node go make cargo python python3 uv poetry pytest" +
	" docker psql mysql pg_dump bash sh git rails bundle rake php mvn gradle terraform kubectl helm restic borg" +
	" sudo env ssh sshpass "

func hasArgument(arguments []shell.Word, names wordList) bool {
	return slices.ContainsFunc(arguments, func(argument shell.Word) bool { return names.contains(argument.Text) })
}

// listOperands returns the arguments that are not options.
func listOperands(arguments []shell.Word) []shell.Word {
	return slices.DeleteFunc(
		slices.Clone(arguments), func(argument shell.Word) bool { return strings.HasPrefix(argument.Text, "-") },
	)
}

// findOptionValues returns the values of the named options as passwords: -p value, -pvalue, -xp value, --name
// value and --name=value.
func findOptionValues(arguments []shell.Word, names ...string) []wordSecret {
	const maxBundleSize = len("-fsSLu")
	var values []wordSecret
	for i, argument := range arguments {
		for _, name := range names {
			text, isShort := argument.Text, len(name) == 2
			rest, hasPrefix := strings.CutPrefix(text, name)
			endsBundle := isShort && !hasPrefix && len(text) <= maxBundleSize && len(text) > 2 && text[0] == '-' &&
				consistsOf(text[1:], letter) && text[len(text)-1] == name[1]
			switch {
			case text == name || endsBundle:
				if i+1 < len(arguments) && !strings.HasPrefix(arguments[i+1].Text, "-") {
					values = append(values, wordSecret{word: arguments[i+1], kind: Password, value: arguments[i+1].Text})
				}
			case hasPrefix && (isShort || rest[0] == '='):
				values = append(values, wordSecret{word: argument, kind: Password, value: strings.TrimPrefix(rest, "=")})
			}
		}
	}
	return values
}

// cutValues reduces each secret to the part after separator, and drops those without one.
func cutValues(secrets []wordSecret, separator string) []wordSecret {
	var result []wordSecret
	for _, secret := range secrets {
		if before, after, ok := strings.Cut(secret.value, separator); ok {
			secret.value = after
			// curl -u KEY: passes an API key as the user.
			if after == "" && separator == ":" {
				secret.value = before
			}
			result = append(result, secret)
		}
	}
	return result
}

func toPasswords(words []shell.Word) []wordSecret {
	secrets := make([]wordSecret, len(words))
	for i, word := range words {
		secrets[i] = wordSecret{word: word, kind: Password, value: word.Text}
	}
	return secrets
}

func findLastOperand(arguments []shell.Word, minOperandCount int) []wordSecret {
	if operands := listOperands(arguments); len(operands) >= minOperandCount {
		return toPasswords(operands[len(operands)-1:])
	}
	return nil
}

// findArgumentSecrets returns the secrets that only the program identifies. Options such as --password match by
// their name.
func findArgumentSecrets(invocation shell.Invocation) []wordSecret {
	name, arguments := invocation.Name, invocation.Arguments
	switch {
	case name == "curl":
		cookies := findOptionValues(arguments, "-b", "--cookie")
		for i := range cookies {
			cookies[i].kind = Cookie
		}
		return append(cookies, cutValues(findOptionValues(arguments, "-u", "-U", "--user", "--proxy-user"), ":")...)
	case wordList(" http https xh ").contains(name):
		return cutValues(findOptionValues(arguments, "-a", "--auth"), ":")
	case strings.HasPrefix(name, "mysql"), strings.HasPrefix(name, "mariadb"),
		wordList(" 7z 7za rar unrar ").contains(name):
		// After a space comes the database or archive, not the password.
		return slices.DeleteFunc(
			findOptionValues(arguments, "-p"), func(secret wordSecret) bool { return secret.value == secret.word.Text },
		)
	case name == "sshpass":
		// A later -p is the port of ssh.
		return findOptionValues(arguments[:min(len(arguments), 2)], "-p")
	case passwordOptionPrograms.contains(name),
		name == "security" && hasArgument(arguments, " unlock-keychain create-keychain "):
		return findOptionValues(arguments, "-p")
	case name == "redis-cli", name == "valkey-cli":
		return findOptionValues(arguments, "-a", "AUTH")
	case strings.HasPrefix(name, "ldap"),
		name == "security" && hasArgument(arguments, " add-generic-password add-internet-password "):
		return findOptionValues(arguments, "-w")
	case wordList(" sqlcmd bcp mosquitto_pub mosquitto_sub ipmitool zip unzip ").contains(name):
		return findOptionValues(arguments, "-P")
	case name == "ssh-keygen":
		return findOptionValues(arguments, "-N", "-P")
	case name == "smbclient":
		return cutValues(findOptionValues(arguments, "-U"), "%")
	case name == "openssl":
		sources := findOptionValues(arguments, "-pass", "-passin", "-passout", "-password")
		// Other subcommands have options such as -key and -keyout, which start with -k.
		keys := slices.DeleteFunc(findOptionValues(arguments, "-k", "-K"), func(secret wordSecret) bool {
			return secret.value != secret.word.Text || !hasArgument(arguments, " -k -K ")
		})
		return append(keys, cutValues(sources, "pass:")...)
	case name == "security" && hasArgument(arguments, " import export "):
		return findOptionValues(arguments, "-P")
	case strings.HasSuffix(name, "freerdp"):
		return cutValues(toPasswords(arguments), "/p:")
	case name == "lftp":
		return cutValues(findOptionValues(arguments, "-u"), ",")
	case wordList(" sqlplus sqlldr expdp impdp rman ").contains(name):
		return findOracleLogins(arguments)
	case name == "wpa_passphrase" && len(arguments) == 2:
		return findLastOperand(arguments, 2)
	case name == "mc" && hasArgument(arguments, " alias ") && hasArgument(arguments, " set "):
		return findLastOperand(arguments, 6)
	case name == "htpasswd" && hasArgument(arguments, " -b -bc -cb -nb -bn -bB -Bb -nbB -Bbn -bnB -Bbc -bBc "):
		return findLastOperand(arguments, 2)
	case name == "rabbitmqctl" && hasArgument(arguments, " add_user change_password "):
		return findLastOperand(arguments, 3)
	case name == "vault" && hasArgument(arguments, " put patch write "):
		return cutValues(toPasswords(listOperands(arguments)), "=")
	case name == "vault" && hasArgument(arguments, " login unseal ") && len(arguments) > 1 &&
		containsClass(arguments[len(arguments)-1].Text, digit):
		return findLastOperand(arguments, 2)
	case hasArgument(arguments, " secret secrets put-parameter ") && hasArgument(arguments, " set create put-parameter "):
		values := findOptionValues(arguments, "--value", "--body", "-b")
		values = append(values, findSettingValues(invocation)...)
		return append(values, cutValues(findOptionValues(arguments, "--from-literal"), "=")...)
	case hasArgument(arguments, " set ") && len(findSettingValues(invocation)) > 0:
		return findSettingValues(invocation)
	case hasArgument(arguments[:min(len(arguments), 2)], " login ") && !wordList(" mkdir cp grep rg git ").contains(name):
		return findOptionValues(arguments, "-p")
	case len(findOptionValues(arguments, "-u")) > 0:
		// For an unknown program, -p beside -u is a password unless it looks like a port, a path or a keyword.
		return slices.DeleteFunc(findOptionValues(arguments, "-p"), func(secret wordSecret) bool {
			return !isDistinctive(secret.value) || !containsClass(secret.value, digit) ||
				strings.ContainsAny(secret.value, "/:.")
		})
	}
	return nil
}

// findOracleLogins returns the passwords of the operands user/password@database.
func findOracleLogins(arguments []shell.Word) []wordSecret {
	operands := listOperands(arguments)
	logins := cutValues(toPasswords(operands[:min(len(operands), 1)]), "/")
	for i := range logins {
		logins[i].value, _, _ = strings.Cut(logins[i].value, "@")
	}
	return logins
}

// findSettingValues returns the values of "set NAME VALUE" and "set NAME=VALUE", where NAME or the subcommand
// before "set" names a secret.
func findSettingValues(invocation shell.Invocation) []wordSecret {
	words := invocation.Arguments
	setIndex := slices.IndexFunc(words, func(word shell.Word) bool { return word.Text == "set" })
	if setIndex < 0 {
		return nil
	}
	store := invocation.Name
	if setIndex > 0 {
		store = words[setIndex-1].Text
	}
	isSecretStore := strings.HasSuffix(store, "secrets")
	operands := words[setIndex+1:]
	if isSecretStore && len(operands) > 0 && strings.Contains(operands[0].Text, "=") {
		return cutValues(toPasswords(listOperands(operands)), "=")
	}
	if len(operands) < 2 || len(listOperands(operands[:2])) < 2 {
		return nil
	}
	isSecretName := strings.HasPrefix(store, "config") && classifyName(operands[0].Text) >= keyName
	if (isSecretStore || isSecretName) && !reservedWords.containsFold(operands[1].Text) {
		return toPasswords(operands[1:2])
	}
	return nil
}
