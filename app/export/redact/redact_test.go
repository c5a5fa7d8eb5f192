package redact_test

import (
	"encoding/json"
	"net/url"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/export/redact"
	"github.com/agentic-workflow-viewer/awv/app/export/redact/redacttest"
	"github.com/agentic-workflow-viewer/awv/app/fixture"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

func encodeJSON(text string) string {
	data, _ := json.Marshal(text) // A string alencodings encodes.
	return string(data)
}

// findLeak returns a substring of secret that occurs in text, or "".
func findLeak(text, secret string) string {
	const size = 5
	for i := 0; i+size <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+size]) {
			return secret[i : i+size]
		}
	}
	return ""
}

func TestText_RemovesSecretsInEveryEncoding(t *testing.T) {
	encodings := map[string]func(redacttest.Planted) string{
		"alone":    func(p redacttest.Planted) string { return p.Text },
		"in prose": func(p redacttest.Planted) string { return "Use " + p.Text + " for now.\nThanks" },
		"CRLF":     func(p redacttest.Planted) string { return strings.ReplaceAll("a\n"+p.Text+"\nb", "\n", "\r\n") },
		"in JSON":  func(p redacttest.Planted) string { return `{"out": ` + encodeJSON("first\n"+p.Text+"\nlast") + `}` },
		"in JSON twice": func(p redacttest.Planted) string {
			return encodeJSON(`{"out": ` + encodeJSON("first\n"+p.Text+"\nlast") + `}`)
		},
		"slashes":       func(p redacttest.Planted) string { return strings.ReplaceAll(encodeJSON(p.Text), "/", `\/`) },
		"colored":       func(p redacttest.Planted) string { return "\x1b[31m" + p.Text + "\x1b[0m" },
		"split":         splitByColor,
		"split in JSON": func(p redacttest.Planted) string { return encodeJSON(splitByColor(p)) },
		"numbered":      func(p redacttest.Planted) string { return "   1→" + strings.ReplaceAll(p.Text, "\n", "\n   2→") },
		"in a patch":    func(p redacttest.Planted) string { return "+" + strings.ReplaceAll(p.Text, "\n", "\n+") },
	}
	for name, encode := range encodings {
		for seed := range strings.SplitSeq("abcdefghijklmnopqrst", "") {
			for _, p := range redacttest.Secrets(seed) {
				if actual := redact.New().Text(encode(p)); findLeak(actual, p.Secret) != "" {
					t.Errorf("%s, %s: %q became %q", p.Name, name, encode(p), actual)
				}
			}
		}
	}
}

func splitByColor(p redacttest.Planted) string {
	return strings.Replace(p.Text, p.Secret, p.Secret[:2]+"\x1b[01;31m\x1b[K"+p.Secret[2:5]+"\x1b[m"+p.Secret[5:], 1)
}

func TestText_RemovesLongSecretsEntirely(t *testing.T) {
	secret := redacttest.Random("long", 20_000)
	for _, text := range []string{
		"API_KEY=§ next", "password: §", `token = "§"`, "Authorization: Basic §", "Cookie: a=§; b=§x", "sk-" + "ant-§",
		"<secret>§</secret>",
		"?access_token=§&a=1", "mysql -p§", "Bearer §", "ey" + "JhbGci.§.§",
	} {
		if actual := redact.New().Text(strings.ReplaceAll(text, "§", secret)); len(actual) > 100 {
			t.Errorf("%s leaves %d bytes", text, len(actual))
		}
	}
}

func TestLine_RemovesTruncatedSecrets(t *testing.T) {
	for _, p := range redacttest.Secrets("cut") {
		for padding := textfmt.MaxLineSize - len(p.Text); padding < textfmt.MaxLineSize; padding++ {
			complete := strings.Repeat("z", max(padding, 0)) + " " + p.Text + " and more"
			r := redact.New()
			r.Text(complete)
			if actual := r.Line(textfmt.SingleLine(complete)); findLeak(actual, p.Secret) != "" {
				t.Errorf("%s: %q", p.Name, actual)
			}
			if len(r.Found()) != 1 {
				t.Fatalf(
					"%s: the truncated value is a second secret: %q in %q", p.Name, r.Found()[1].Value, textfmt.SingleLine(complete),
				)
			}
		}
	}
}

func TestDiff_PreservesLinesAndSigns(t *testing.T) {
	key := redacttest.PrivateKey("diff")
	const placeholder = "[redacted-private-key-1]"
	for name, test := range map[string]struct{ lines, expected []string }{
		"complete": {
			[]string{" a", "+" + key[0], "+" + key[1], "-" + key[2], "+" + key[4], " " + key[5], "-b"},
			[]string{" a", "+" + placeholder, "+" + placeholder, "-" + placeholder, "+" + placeholder, " " + placeholder, "-b"},
		},
		"start": {
			[]string{" " + key[0], "-" + key[1], "+" + key[2]},
			[]string{" " + placeholder, "-" + placeholder, "+" + placeholder},
		},
		"end": {
			[]string{"-" + key[3], " " + key[4], " " + key[5], "+"},
			[]string{"-" + placeholder, " " + placeholder, " " + placeholder, "+"},
		},
		"next line": {[]string{`+"password":`, `+  "swordfish"`}, []string{`+"password":`, `+  "[redacted-password-1]"`}},
	} {
		if diff := cmp.Diff(test.expected, redact.New().Diff(test.lines)); diff != "" {
			t.Errorf("%s (-expected +actual):\n%s", name, diff)
		}
	}
}

func TestRedactor_UsesOnePlaceholderPerSecret(t *testing.T) {
	password, key := redacttest.Random("one", 9)+"@!", redacttest.PrivateKey("one")
	r := redact.New()
	r.AddTerm("Åcme")
	r.Text("[redacted-password-1] DB_PASS=" + password + " /Users/ana.b\n" + strings.Join(key, "\n"))
	actual := r.Text(
		"login" + password + " ?p=" + url.QueryEscape(password) + " projects/-Users-ana-b-shop ÅCME-åcme " + key[2],
	)
	expected := "login[redacted-password-2] ?p=[redacted-password-2] projects/-Users-[redacted-user-name-1]-shop " +
		"[redacted-term-1]-[redacted-term-1] [redacted-private-key-1]"
	if actual != expected {
		t.Errorf("actual  %s\nwant %s", actual, expected)
	}
	r.Text(`{"password": "swordfish"}`)
	if actual := r.Line("swordfish"); actual != "[redacted-password-3]" {
		t.Errorf("a title that is a password became %s", actual)
	}
	r.Found()[0].Keep = true
	if text := "DB_PASS=" + password; r.Text(text) != text {
		t.Errorf("a kept secret was removed: %s", r.Text(text))
	}
	const expectedSummary = "1 user name, 1 private key, 1 term, 1 password"
	if actual := redact.Summary(r.Found()); actual != expectedSummary {
		t.Errorf("summary %q, expected %q", actual, expectedSummary)
	}
}

func readLines(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// expandMarkers replaces ¶ with a line break and § with a generated key.
func expandMarkers(line string) string {
	return strings.NewReplacer("¶", "\n", "§", redacttest.Random("line", 32)).Replace(line)
}

func TestText_MatchesGolden(t *testing.T) {
	var out strings.Builder
	for _, line := range readLines(t, "secrets.txt") {
		actual := redact.New().Text(expandMarkers(line))
		if actual == expandMarkers(line) {
			t.Errorf("nothing was found in %s", line)
		}
		if again := redact.New().Text(actual); again != actual {
			t.Errorf("redacting %q again gives %q", actual, again)
		}
		out.WriteString(strings.ReplaceAll(actual, "\n", "¶") + "\n")
	}
	fixture.AssertGolden(t, "secrets", out.String())
}

func TestText_PreservesOrdinaryText(t *testing.T) {
	for _, line := range readLines(t, "ordinary.txt") {
		if actual := redact.New().Text(expandMarkers(line)); actual != expandMarkers(line) {
			t.Errorf("%s\nbecame %s", line, actual)
		}
	}
}

func TestText_DoesNotCopyCleanText(t *testing.T) {
	text, r := strings.Repeat("func main() { return nil } // The quick brown fox.\n", 1000), redact.New()
	if allocations := testing.AllocsPerRun(5, func() { r.Text(text) }); allocations > 1 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzRedact(f *testing.F) {
	for _, line := range append(readLines(f, "secrets.txt"), readLines(f, "ordinary.txt")...) {
		f.Add(expandMarkers(line))
	}
	for _, name := range []string{"commands.txt", "layouts.txt"} {
		for _, line := range readLines(f, name) {
			f.Add(expandLineBreaks(line))
		}
	}
	for _, p := range redacttest.Secrets("fuzz") {
		f.Add(encodeJSON(splitByColor(p)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		r := redact.New()
		r.AddTerm("é")
		for _, actual := range []string{r.Text(text), r.Line(text), r.Text(text)} {
			if utf8.ValidString(text) && !utf8.ValidString(actual) {
				t.Errorf("%q became invalid: %q", text, actual)
			}
		}
		r.Event(redact.Event{Title: textfmt.SingleLine(text), Command: text, Input: text, Output: text})
		r.Event(redact.Event{Result: textfmt.SingleLine(text), Command: "cat secrets/db", Output: text})
		r.Event(redact.Event{Command: "git blame a.go", Output: text})
		if hunk := strings.Split(text, "\n"); len(r.Diff(hunk)) != len(hunk) {
			t.Error("the hunk changed its length")
		}
	})
}

func BenchmarkText(b *testing.B) {
	code, err := os.ReadFile("assignments.go")
	if err != nil {
		b.Fatal(err)
	}
	text, r := strings.Repeat(string(code), 100), redact.New()
	r.Text(redacttest.Secrets("bench")[0].Text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r.Text(text)
	}
}
