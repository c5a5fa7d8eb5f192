package redact

import "strings"

const (
	// reservedWords occur in the position of a value in code and prose.
	reservedWords wordList = " true false null none nil undefined string str text bool boolean bytes number any" +
		" unknown object required optional yes password secret token pass redacted hidden varchar write read include" +
		" omit same-origin value description "
	// passwordTranslations are the labels of a password field in other languages.
	passwordTranslations = "|passwort|kennwort|mot de passe|contraseña|senha|palavra-passe|wachtwoord|hasło|heslo" +
		"|lösenord|adgangskode|passord|salasana|jelszó|parola|şifre|пароль|密码|密碼|パスワード|비밀번호|"
	stopWords   wordList = " the a an to of for is in or and if with not be must your this that "
	secretWords wordList = " pass pwd secret token key hash "
)

// isSecret distinguishes a secret from the code, types and prose that usually follow a name such as "token".
func (a *assignment) isSecret() bool {
	value := a.value
	classes := collectClasses(value)
	if len(value) < 3 || isPlaceholder(value) || reservedWords.containsFold(value) || strings.EqualFold(value, a.name) {
		return false
	}
	if isPathOrURL(value) || !a.isQuoted && !a.isLiteral && isExpression(value) {
		return false
	}
	isVariableName := consistsOf(value, upper|underscore) && classes&underscore != 0 && classifyName(value) != notSensitive
	isNextAssignment := a.separator == proseSeparator && strings.Contains(strings.TrimRight(value, "="), "=")
	// ERR_INVALID_PASSWORD = "invalid_password" is the member of an enumeration.
	repeatsName := classes&underscore != 0 && strings.HasSuffix(strings.ToLower(a.name), value)
	if (isVariableName || repeatsName) && a.isQuoted || isNextAssignment {
		return false
	}
	switch {
	case a.level == weakKeyName:
		return a.isWeakKeyValue(classes)
	case a.separator == proseSeparator:
		return a.isProseValue(classes)
	case a.separator == cellSeparator:
		return a.isCellValue(classes)
	case a.separator == argumentSeparator && (value[0] == '-' || classes&blank != 0 && classes&digit == 0):
		// The next option, or a help text.
		return false
	case a.level == keyName:
		return a.isKeyValue(classes)
	}
	return a.isPasswordValue(classes)
}

func hasLettersAndDigits(classes charClass) bool { return classes&digit != 0 && classes&letter != 0 }

func (a *assignment) isWeakKeyValue(classes charClass) bool {
	value := a.value
	isGenerated := isMixedToken(value) && consistsOf(value, base64Std|base64URL|dot) ||
		isHex(value) && len(value) >= minHexToken ||
		a.isLiteral && hasLettersAndDigits(classes) && isOpaque(value)
	return len(value) >= minToken && classes&blank == 0 && isGenerated
}

func (a *assignment) isProseValue(classes charClass) bool {
	value := a.value
	isToken := hasLettersAndDigits(classes) && !isAnyOf(value[0], "*[(") && len(value) >= 6 &&
		(a.level == passwordName || len(value) >= 16)
	isQuotedPassword := a.isQuoted && strings.EqualFold(a.name, "password") &&
		(isDistinctive(value) || !secretWords.hasSubstringOf(value) && consistsOf(value, lower))
	return classes&blank == 0 && (isToken || isQuotedPassword)
}

func (a *assignment) isCellValue(classes charClass) bool {
	value := a.value
	// Aligned struct fields and documentation tables have types and descriptions in this position.
	isWord := a.isStandalone && consistsOf(value, lower) && !secretWords.hasSubstringOf(value) &&
		!strings.EqualFold(a.name, "pass")
	isToken := hasLettersAndDigits(classes) && len(value) >= 6 && !strings.ContainsAny(value, "./([") && classes&blank == 0
	return a.level == passwordName && isWord ||
		isToken && (len(value) >= minShortToken && isOpaque(value) || a.isStandalone)
}

func (a *assignment) isKeyValue(classes charClass) bool {
	value, name := a.value, strings.ToLower(a.name)
	isNumber := consistsOf(value, digit|dot) && (len(value) < 16 || classes&dot != 0)
	isColor := value[0] == '#' && len(value) == len("#c0ffee")
	switch {
	case len(value) < 6 || isNumber || isColor || classes&blank != 0 && !strings.Contains(name, "secret"):
		return false
	case a.isLiteral:
		return true
	case a.isQuoted:
		// TOKEN_KEY = "access_token", token: "identifier" and DRAFT_KEY = "editor-draft" are names.
		isLookupKey := strings.HasSuffix(name, "_key") && classifyName(name) == weakKeyName && !isOpaque(value) &&
			!strings.Contains(value, "secret")
		isName := consistsOf(value, letter|underscore|dash|dot|blank) &&
			(len(value) < 12 || secretWords.hasSubstringOf(value) && len(value) < 16)
		return !isName && !isLookupKey ||
			strings.HasSuffix(name, "secret") && !strings.Contains(strings.ToLower(value), "secret")
	case consistsOf(value, wordChar):
		// A variable or type has words in mixed case and at most one digit.
		isName := classes&digit == 0 && (classes&underscore != 0 || classes&letter == letter && len(value) < 32) ||
			secretWords.hasSubstringOf(value) && !a.isStandalone
		return !isName && (len(value) >= 12 || a.isStandalone && measureLongestRun(value, digit) >= 2)
	}
	return len(value) >= 8 && (classes&digit != 0 || a.isStandalone && classes&dash != 0)
}

func (a *assignment) isPasswordValue(classes charClass) bool {
	value := a.value
	isTestResult := strings.EqualFold(a.name, "pass") && a.separator == colonSeparator &&
		(a.name != "pass" || !isDistinctive(value) || classes&dot != 0)
	switch {
	case a.isQuoted:
		return !a.isLabel(classes)
	case isTestResult, len(value) < 4 && !a.isLiteral:
		return false
	case a.isLiteral, !consistsOf(value, letter|underscore):
		return classes&(alnum|nonASCII) != 0
	}
	// A bare word is a variable in code and text in configuration.
	isVariable := secretWords.hasSubstringOf(value) && (len(value) < 16 || classes&upper != 0) &&
		(a.separator != colonSeparator || len(value) < 12)
	return a.isStandalone && a.separator != declarationSeparator && classes&underscore == 0 && !isVariable
}

// isLabel reports whether a quoted value is interface text about a password, such as "Enter your password".
func (a *assignment) isLabel(classes charClass) bool {
	const messageWords wordList = " forgot reset change enter invalid wrong show hide incorrect missing weak "
	if classes&digit != 0 || !containsClass(a.name, lower) {
		return false
	}
	value := strings.ToLower(a.value)
	if classes&blank == 0 {
		return strings.Contains(passwordTranslations, "|"+value+"|") && a.value[0] != value[0] ||
			classes == nonASCII && strings.Contains(passwordTranslations, value)
	}
	for translation := range strings.SplitSeq(strings.Trim(passwordTranslations, "|"), "|") {
		if strings.Contains(value, translation) {
			return true
		}
	}
	return strings.Contains(value, "passw") || messageWords.hasSubstringOf(a.name)
}

// isPassphrase reports whether the rest of a line is a password of several words, and neither prose nor a command.
func isPassphrase(text string) bool {
	words := strings.Fields(text)
	if len(words) < 3 || !consistsOf(text, lower|digit|blank) || commonPrograms.contains(words[1]) {
		return false
	}
	for _, word := range words {
		if stopWords.contains(word) && len(words) < 12 || reservedWords.contains(word) && len(words) < 12 {
			return false
		}
	}
	return true
}

// isPlaceholder reports whether value only refers to a secret, as $TOKEN, {{ key }}, <password> and **** do.
func isPlaceholder(value string) bool {
	if value == "" || strings.Trim(value, "*x.X•…_-") == "" || strings.Contains(value, placeholderPrefix[1:]) {
		return true
	}
	first, last := value[0], value[len(value)-1]
	switch first {
	case '$':
		// A bcrypt hash and "$ecret1" start with $ too.
		rest := value[1:]
		name := rest[:skipClass(rest, 0, wordChar)]
		isVariable := consistsOf(name, letter|underscore) || consistsOf(name, upper|digit|underscore)
		return isVariable && (name == rest || isAnyOf(rest[len(name)], "{([:/-."))
	case '{':
		return last == '}' || strings.HasPrefix(value, "{{") || consistsOf(value[1:], wordChar|dot)
	case '<':
		return last == '>' || consistsOf(value[1:], letter|dash|underscore)
	case '+':
		// The quote after "PWD=" closed a string, and a concatenation follows.
		return isExpression("&" + strings.TrimRight(value[1:], ", "))
	case '%':
		return last == '%' || len(value) == 2
	}
	return hasPrefixFold(value, "your") && consistsOf(value, letter|dash|underscore) ||
		strings.EqualFold(strings.Trim(value, "[]"), "redacted")
}

// isExpression reports whether a bare value is code: a hexadecimal flag, a call, an index, a field or a type.
func isExpression(value string) bool {
	if number, ok := strings.CutPrefix(strings.TrimPrefix(value, "-"), "0x"); ok && len(number) <= 8 && isHex(number) {
		return true
	}
	if strings.HasPrefix(value, "(") && strings.HasSuffix(value, ":") {
		return true
	}
	name := strings.TrimLeft(value, "&*!([{@")
	end := skipClass(name, 0, wordChar|dot)
	if end == 0 || inClass(name[0], digit) {
		return name == "" || end == 0 && len(name) < len(value)
	}
	if end < len(name) {
		operand, rest := name[:end], name[end:]
		isCall := isAnyOf(rest[0], "([<{") || strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, "?.") ||
			strings.HasPrefix(rest, "->")
		return isCall && (!containsClass(operand, digit) || strings.Contains(operand, ".")) ||
			reservedWords.containsFold(operand) && rest[0] == ')'
	}
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || inClass(part[0], digit) || containsClass(part, digit) && !secretWords.hasSubstringOf(name) {
			return false
		}
	}
	return strings.Contains(name, ".") || len(name) < len(value) && !containsClass(name, digit)
}

func isPathOrURL(value string) bool {
	for _, prefix := range [...]string{"./", "../", "~/", "http://", "https://"} {
		if strings.HasPrefix(value, prefix) {
			return true
		}
	}
	if strings.HasPrefix(value, "/") {
		const awsSecretSize = 40
		return !containsClass(value, plus|equals|symbol) &&
			(!isMixedToken(value) || strings.Count(value, "/") > 2 && len(value) != awsSecretSize)
	}
	return len(value) > 2 && value[1] == ':' && isAnyOf(value[2], `\/`)
}
