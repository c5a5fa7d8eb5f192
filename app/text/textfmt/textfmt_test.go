package textfmt

import (
	"strings"
	"testing"
	"time"
)

func TestFormatters(t *testing.T) {
	tests := []struct{ actual, expected string }{
		{SingleLine("  a\r\n\tb \x1b[31mc\x1b]0;x\a\u202ed\xff "), "a b c d\uFFFD"},
		{SingleLine(strings.Repeat("é", 200)), strings.Repeat("é", MaxLineSize/2) + "…"},
		{Truncate("héllo world", 7), "héllo…"},
		{RelativePath(`C:\shop\src\a.js`, `C:\shop\`), `src\a.js`},
		{RelativePath("/shop2/a /shop/b", "/shop"), "/shop2/a b"},
		{RelativePath("/app/src/app/main.go", "/app"), "src/app/main.go"},
		{RelativePath("ls ./app/a ~/app/b **/app/c /usr/app/d /app", "/app"), "ls ./app/a ~/app/b **/app/c /usr/app/d /app"},
		{RelativePath(`cc -I/app/include "/app/a.c\n/app/b.c"`, "/app"), `cc -Iinclude "a.c\nb.c"`},
		{RemoveDirectory("cd /app; ls /app/a /apple /app.bak", "/app/"), "cd .; ls a /apple ..bak"},
		{Duration(9960 * time.Millisecond), "10s"},
		{Duration(59600 * time.Millisecond), "1m 00s"},
		{Duration(26 * time.Hour), "26h 00m"},
		{Clock(3725 * time.Second), "1:02:05"},
		{Number(-123456), "-123,456"},
		{CompactNumber(999), "999"},
		{CompactNumber(999_600), "1.0M"},
	}
	for i, test := range tests {
		if test.actual != test.expected {
			t.Errorf("case %d: result = %q, expected %q", i, test.actual, test.expected)
		}
	}
}
