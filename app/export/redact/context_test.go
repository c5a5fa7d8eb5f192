package redact_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

// redactEvent redacts event in two passes, as an export does, and returns all its texts.
func redactEvent(r *redact.Redactor, event redact.Event) string {
	event.Title = textfmt.SingleLine(event.Command + event.Text)
	firstLine, _, _ := strings.Cut(event.Output, "\n")
	event.Result = textfmt.SingleLine(firstLine)
	r.Event(event)
	redacted := r.Event(event)
	return strings.Join(
		[]string{r.Line(event.Title), r.Line(event.Result), redacted.Text, redacted.Command, redacted.Input, redacted.Output},
		"\n",
	)
}

// The passwords have too little entropy to be found without their context.
var weakPasswords = []string{"hunter22", "swordfish", "Pa55w0rd!"}

func assertRemoved(t *testing.T, template redact.Event, passwords ...string) {
	t.Helper()
	for _, password := range passwords {
		event := template
		for _, field := range []*string{&event.Text, &event.Command, &event.Input, &event.Output} {
			*field = strings.ReplaceAll(*field, "§", password)
		}
		if actual := redactEvent(redact.New(), event); strings.Contains(actual, password) {
			t.Errorf("%q remains in %q", password, actual)
			return
		}
	}
}

func TestEvent_RemovesCommandArguments(t *testing.T) {
	for _, command := range readLines(t, "commands.txt") {
		command = expandLineBreaks(command)
		assertRemoved(t, redact.Event{Command: command}, append(weakPasswords, "8642", "zq1")...)
		if !strings.Contains(command, "\n") {
			assertRemoved(t, redact.Event{Text: "Run `" + command + "` first."}, weakPasswords...)
			assertRemoved(
				t, redact.Event{Command: "await tools.exec_command({cmd: " + encodeJSON(command) + `, workdir: "/x"})`},
				weakPasswords...,
			)
		}
	}
}

func expandLineBreaks(line string) string { return strings.ReplaceAll(line, "¶", "\n") }

func TestEvent_RemovesOutputOfSecretSources(t *testing.T) {
	for _, line := range readLines(t, "outputs.txt") {
		command, output, _ := strings.Cut(expandLineBreaks(line), " ⇒ ")
		assertRemoved(t, redact.Event{Command: command, Output: output}, append(weakPasswords, "8642")...)
		assertRemoved(
			t, redact.Event{Command: "text(await tools.exec_command({cmd: " + encodeJSON(command) + "}))", Output: output},
			weakPasswords...,
		)
	}
	assertRemoved(
		t, redact.Event{Tool: "Read", Input: `{"file_path": "/run/secrets/db"}`, Output: "     1→§\n"}, weakPasswords...,
	)
	assertRemoved(t, redact.Event{Tool: "mcp__vault__get_secret", Input: `{"id": "db"}`, Output: "§"}, weakPasswords...)
}

func TestEvent_RemovesNamedValuesInAnyLayout(t *testing.T) {
	for _, line := range readLines(t, "layouts.txt") {
		text := expandLineBreaks(line)
		numbered := "     1\t" + strings.ReplaceAll(text, "\n", "\n     2\t")
		for _, output := range []string{text, numbered, encodeJSON("first\n" + text + "\nlast")} {
			assertRemoved(t, redact.Event{Output: output}, weakPasswords...)
		}
	}
	assertRemoved(t, redact.Event{Output: "SMTP_PASSWORD=abcd efgh § mnop\n"}, "ijkl")
	assertRemoved(t, redact.Event{Text: "Log in with admin / § and check the page"}, weakPasswords...)
	assertRemoved(t, redact.Event{Output: "apiVersion: v1\ndata:\n  url: §\nkind: Secret\n"}, "c3dvcmQ=")
}

func TestEvent_RemovesPasswordLikeWordsInWeakContext(t *testing.T) {
	for _, event := range []redact.Event{
		{Text: "use § as the admin password"},
		{Text: "The password for the staging server is `§`."},
		{Text: "I set the password to **§**."},
		{Text: `the passphrase's "§"`},
		{Text: "Das Passwort ist §"},
		{Text: "Test account: `app` / `§`"},
		{Output: `DriverManager.getConnection(url(), "app", "§");`},
		{Output: `smtp.PlainAuth("", "app", "§", host)`},
		{Output: "new PDO(\n  $dsn,\n  'app',\n  '§'\n);"},
		{Command: "grep DB_PASSWORD .env | cut -d= -f2", Output: "§\n"},
		{Command: "node -p process.env.API_TOKEN", Output: "Wall time: 1 s\nOutput:\n§\n"},
	} {
		assertRemoved(t, event, "hunter22", "Pa55w0rd!")
	}
}

func TestEvent_RemovesPasswordShapedWordsNearKeyword(t *testing.T) {
	for _, text := range []string{
		"ConvertTo-SecureString '§' -AsPlainText", "neo4j-admin dbms set-initial-password §", "the pw for root is §.",
		"The new password is:\n```\n§\n```", "Password (temporary): `§`", `When I enter "§" in the password field`,
		"document.querySelector('#password').value = '§'", "Logged in as `admin` with `§`",
		"plink -pw § box", "mc admin user add local app §", "the login is app with §",
	} {
		assertRemoved(t, redact.Event{Text: text}, "Summer2024", "blueHeron7!")
	}
}

func TestEvent_PreservesOrdinaryCalls(t *testing.T) {
	for _, line := range readLines(t, "ordinary-calls.txt") {
		command, output, _ := strings.Cut(expandLineBreaks(line), " ⇒ ")
		actual := redactEvent(redact.New(), redact.Event{Command: command, Output: output})
		if strings.Contains(actual, "[redacted") {
			t.Errorf("%q became %q", line, actual)
		}
	}
}

func TestEvent_RemovesAnswerToPasswordPrompt(t *testing.T) {
	r := redact.New()
	r.Event(redact.Event{Command: "sudo ls", Output: "[sudo] password for app: "})
	actual := r.Event(redact.Event{Input: `{"chars": "tiger\n"}`, Title: "tiger"}).Input + r.Line("tiger")
	if expected := `{"chars": "[redacted-password-1]\n"}[redacted-password-1]`; actual != expected {
		t.Errorf("actual %s, expected %s", actual, expected)
	}
}

func TestFileDiff_RemovesContentOfSecretFile(t *testing.T) {
	actual := redact.New().FileDiff("deploy/secrets/db.txt", []string{"-tiger", "+lion"})
	if expected := "-[redacted-secret-1] +[redacted-secret-2]"; strings.Join(actual, " ") != expected {
		t.Errorf("actual %q, expected %s", actual, expected)
	}
}

func TestEvent_PropagatesIdentities(t *testing.T) {
	for _, test := range []struct {
		name  string
		event redact.Event
	}{
		{"jnovak", redact.Event{Output: "/home/jnovak/shop"}},
		{"jnovak", redact.Event{Output: "LOGNAME=jnovak"}},
		{"jnovak", redact.Event{Output: "uid=1000(jnovak) gid=1000(jnovak)"}},
		{"jnovak", redact.Event{Output: "drwxr-xr-x@ 3 jnovak staff 96 Jan 2 src"}},
		{"jnovak", redact.Event{Command: "whoami", Output: "jnovak\n"}},
		{"Novak", redact.Event{Output: "Author: Jan Novak <j@example.com>"}},
		{"Jan Novak", redact.Event{Command: "git config user.name", Output: "Jan Novak\n"}},
		{"jnovak", redact.Event{Output: "jnovak   pts/0  2027-01-02 10:00"}},
		{"jnovak", redact.Event{Output: "Logged in to github.com account jnovak (keyring)"}},
		{"Novak", redact.Event{Output: "[user]\n\tuseConfigOnly = true\n\tname = Jan Novak\n"}},
		{"Novak", redact.Event{Command: "git blame a.go", Output: "^1a2b3c4 (Jan Novak  2027-01-02 10:00:00 +0100 1) a"}},
		{"Novak", redact.Event{Command: "git shortlog -sn | head", Output: "    12\tJan Novak\n"}},
		{"Novak", redact.Event{Command: "git log -1 --format=%an", Output: "Jan Novak\n"}},
		{"jnovak", redact.Event{Command: "npm whoami", Output: "jnovak\n"}},
		{"atlas7", redact.Event{Command: "scutil --get ComputerName", Output: "atlas7\n"}},
		{"atlas7", redact.Event{Command: "hostname", Output: "atlas7.corp.example\n"}},
		{"atlas7", redact.Event{Output: "Linux atlas7 6.8.0-45-generic #45 SMP"}},
		{"atlas7", redact.Event{Output: "jnovak@atlas7:~/shop$ ls"}},
	} {
		r := redact.New()
		if actual := redactEvent(r, test.event) + r.Text("ask "+test.name+" today"); strings.Contains(actual, test.name) {
			t.Errorf("%q remains in %q", test.name, actual)
		}
	}
}

func TestText_DoesNotPropagateOrdinaryWords(t *testing.T) {
	r := redact.New()
	r.Text("/home/node/app /Users/max/x /home/ana POSTGRES_PASSWORD=postgres")
	const text = "node max(a, b) banana postgres"
	if actual := r.Text(text); actual != text {
		t.Errorf("%q became %q", text, actual)
	}
}

func TestText_PropagatesProjectNameOnlyForOwner(t *testing.T) {
	r := redact.New()
	r.AddWorkingDirectory("/home/jnovak/shop")
	r.Text("/home/grafana/x /home/jnovak/projects/grafana /srv/projects/jnovak")
	if actual, expected := r.Text("grafana jnovak"), "grafana [redacted-user-name-2]"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestText_RemovesTermsAcrossLineBreaks(t *testing.T) {
	for _, text := range []string{
		"Jan\nNovak-Lee", "Jan  \r\n  Novak-Lee", "Jan Novak-\nLee", "Jan Nov\nak-Lee", "// JAN\n// NOVAK-LEE",
		"     1\tJan\n     2\tNovak-Lee", `Jan\nNovak-Lee`,
	} {
		r := redact.New()
		r.AddTerm("Jan Novak-Lee")
		actual := strings.ToLower(redactEvent(r, redact.Event{Command: text, Output: text}))
		if strings.Contains(actual, "jan") || strings.Contains(actual, "nov") || strings.Contains(actual, "lee") {
			t.Errorf("%q became %q", text, actual)
		}
	}
}

func TestLine_RemovesTruncatedTerm(t *testing.T) {
	const term = "Jan Novak-Lee"
	for padding := textfmt.MaxLineSize - len(term); padding < textfmt.MaxLineSize; padding++ {
		r := redact.New()
		r.AddTerm(term)
		actual := redactEvent(r, redact.Event{Text: strings.Repeat("z", padding) + " " + term + " agreed"})
		if strings.Contains(actual, "J") {
			t.Errorf("padding %d: %q", padding, actual)
		}
	}
}

func TestPrescan_DoesNotChangeResult(t *testing.T) {
	text := "[redacted-password-1] /home/grafana/x /srv/projects/grafana grafana\n" +
		strings.ReplaceAll(expandLineBreaks(strings.Join(readLines(t, "layouts.txt"), "\n")), "§", "hunter22")
	event := redact.Event{Command: "sshpass -p tiger ssh db", Input: encodeJSON(text), Output: text}
	expected := redactEvent(redact.New(), event)

	r := redact.New()
	var workers sync.WaitGroup
	workers.Go(func() { r.Prescan(event) })
	r.Prescan(event)
	actual := redactEvent(r, event)
	workers.Wait()
	if actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestEvent_AcceptsTextTruncatedAtAnyByte(t *testing.T) {
	lines := slices.Concat(readLines(t, "layouts.txt"), readLines(t, "commands.txt"), []string{
		"[user]¶\tname = \"Jan Novak\"", "Logged in to a.example account jnovak", "use § as the password:¶a",
		`connect(a, "b", "§")`, "1a2b3c4d (Jan Novak 2027-01-02", "/srv/projects/shop",
	})
	for _, line := range lines {
		text := strings.ReplaceAll(expandLineBreaks(line), "§", "Summer2024")
		for size := range len(text) {
			prefix := text[:size]
			actual := redactEvent(redact.New(), redact.Event{Command: "git blame a.go", Text: prefix, Output: prefix})
			if utf8.ValidString(prefix) && !utf8.ValidString(actual) {
				t.Errorf("%q became invalid: %q", prefix, actual)
			}
		}
	}
}
