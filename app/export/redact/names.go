package redact

import (
	"slices"
	"strings"
)

// sensitivity is what a name implies about its value.
type sensitivity uint8

const (
	notSensitive sensitivity = iota
	// weakKeyName is for names such as "key", whose value is a secret only if it looks generated.
	weakKeyName
	keyName
	passwordName
)

// toKind returns the kind of a secret whose name has the sensitivity.
func (s sensitivity) toKind() Kind {
	if s == passwordName {
		return Password
	}
	return Credential
}

const (
	// secretKeyQualifiers precede "key" in the name of a secret, and lookupKeyQualifiers in the name of a map key.
	secretKeyQualifiers wordList = " api access private secret auth signing encryption license client master" +
		" account app service admin subscription deploy session shared consumer application "
	lookupKeyQualifiers wordList = " storage query model sort partition primary foreign row group routing state" +
		" context config settings theme locale translation metadata object map hot project issue "
	// metadataWords turn the name of a secret into the name of one of its properties, as in PASSWORD_FILE.
	metadataWords wordList = " file path dir url uri endpoint name id ids length len size min max limit count" +
		" budget ttl expiry expires type header field env var prefix regex pattern re enabled required policy error" +
		" label timeout usage identifier ref stdin "
	valueSuffixes wordList = " base value data string prod production staging dev confirm confirmation "
)

// classifyName classifies a name such as DB_PASSWORD, apiKey or --client-secret.
func classifyName(name string) sensitivity {
	var buffer [12]string
	words := appendWords(buffer[:0], name)
	isUpperCase := !containsClass(name, lower)
	for i, word := range slices.Backward(words) {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		if level := classifyWord(word, previous, isUpperCase); level != notSensitive {
			return level
		}
		// In code the last word is the noun. An environment variable may have any suffix, as in API_KEY_EU.
		if metadataWords.contains(word) || !isUpperCase && !valueSuffixes.contains(word) {
			break
		}
	}
	return notSensitive
}

func classifyWord(word, previous string, isUpperCase bool) sensitivity {
	switch word {
	case "passphrase", "passcode", "mnemonic", "psk", "storepass", "keypass", "requirepass", "masterauth",
		"smtppass", "dbpass", "rootpw", "bindpw":
		return passwordName
	case "phrase":
		if wordList(" seed recovery secret pass ").contains(previous) {
			return passwordName
		}
	case "pass", "pwd", "pw":
		const nonSecretQualifiers wordList = " first second last render compiler next single multi" +
			" should will can must all old "
		if !nonSecretQualifiers.contains(previous) {
			return passwordName
		}
	case "apikey", "secretkey", "accesskey", "privatekey":
		return keyName
	case "token":
		if !wordList(" page next pad eos bos unk mask sep cls stop start end per ").contains(previous) {
			return keyName
		}
	case "signature":
		if previous == "amz" || previous == "goog" {
			return keyName
		}
	case "key", "auth", "sig", "credential", "credentials", "creds", "pat", "salt", "pepper":
		return classifyWeakWord(word, previous, isUpperCase)
	default:
		if strings.HasSuffix(word, "password") || strings.HasSuffix(word, "passwd") {
			return passwordName
		}
		if strings.HasSuffix(word, "secret") || strings.HasSuffix(word, "token") {
			return keyName
		}
	}
	return notSensitive
}

func classifyWeakWord(word, previous string, isUpperCase bool) sensitivity {
	switch {
	case word == "key" && wordList(" public pub idempotency cache ").contains(previous):
		return notSensitive
	case word == "key" && secretKeyQualifiers.contains(previous):
		return keyName
	case isUpperCase && previous != "" && !lookupKeyQualifiers.contains(previous):
		return keyName
	}
	return weakKeyName
}

// splitName splits name at punctuation, digits and changes of case, into lower-case words.
func splitName(name string) []string { return appendWords(nil, name) }

func appendWords(words []string, name string) []string {
	for i := 0; i < len(name); {
		upperEnd := skipClass(name, i, upper)
		end := skipClass(name, upperEnd, lower)
		if upperEnd-i > 1 && end > upperEnd {
			end = upperEnd - 1
		}
		if end > i {
			words = append(words, strings.ToLower(name[i:end]))
		}
		i = max(end, i+1)
	}
	return words
}
