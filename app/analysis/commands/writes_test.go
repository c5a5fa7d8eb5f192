package commands_test

import (
	"strings"
	"testing"

	"github.com/agentic-workflow-viewer/awv/app/analysis/commands"
	"github.com/agentic-workflow-viewer/awv/app/analysis/commands/commandstest"
	"github.com/agentic-workflow-viewer/awv/app/run/runtest"
)

var writeTests = []struct {
	call commandstest.Command
	// expected has the operation, path and lines of each edit, then "?" for an unresolved write.
	expected string
}{
	// Redirections
	{pass("cat > a.py <<'EOF'\nx = $1\ny\nEOF", ""), "write a.py +x = $1 +y"},
	{pass("cat <<-EOF >> a.py\n\tx\n\tEOF", ""), "update a.py +x"},
	{
		pass("echo one two > 'a b'; printf 'x\\ny\\n' >| c; date &> d 2> e", ""),
		"write a b +one two; write c +x +y; write d; write e",
	},
	{pass("{ echo a; echo b; } > c", ""), "write c"},
	{pass("ls > /dev/null 2>&1 >&2; cat < a; echo '>' b; [[ a > b ]]; echo $((1 > 2))", ""), ""},
	{pass("git commit -m \"$(cat <<'EOF'\nrm a > b\nEOF\n)\"", ""), ""},
	// Programs
	{pass("cat <<EOF | sudo tee -a /etc/a b >/dev/null\nx\nEOF", ""), "update /etc/a +x; update b +x"},
	{
		pass("sed -i 's/a/b/' a b; sed -E -i '' -e s/a/b/ c; sed -i.bak -f script d", ""),
		"update a; update b; update c; update d",
	},
	{pass("sed -n 's/-i//p' a; grep -i sed b; perl -Mstrict -ne print c", ""), ""},
	{pass("perl -0pi -e 's/a/b/' a; perl -i -pe 's/a/b/' b", ""), "update a; update b"},
	{pass("mv a.go b.go; mv -f c.go d.go lib; mv e.go lib/; cp -t lib f.go", ""),
		"update a.go>b.go; update c.go>lib/c.go; update d.go>lib/d.go; update e.go>lib/e.go; write lib/f.go"},
	{pass("cp .env.example .env; mkdir Out; cp a Out; cp run.sh run", ""), "write .env; write Out/a; write run"},
	{pass("rm -rf -- build -x; git rm -q a; git -C lib mv b c; git rm --cached d", ""),
		"delete build; delete -x; delete a; update lib/b>lib/c"},
	{pass("cd lib && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: "+
		"a\n@@\n-x\n+y\n*** Delete File: b\n*** End Patch\nEOF", ""),
		"update lib/a -x +y; delete lib/b"},
	// Directories and variables
	{
		pass("cd lib; rm a; cd ../cmd && rm b; cd -; rm c; cd /tmp; rm d", ""),
		"delete lib/a; delete cmd/b; delete lib/c; delete /tmp/d",
	},
	{
		pass("(cd lib && rm a); rm b; x=$(cd cmd; pwd); bash -c 'cd cmd; rm c'; rm d", ""),
		"delete lib/a; delete b; delete cmd/c; delete d",
	},
	{pass("pushd lib; rm a; popd; rm b; rm ~/c \"$HOME/d\"", ""), "delete lib/a; delete b; delete ~/c; delete ~/d"},
	{pass("D=/tmp/x; F=$D/a; rm \"$F\" ${D}/b '$D'", ""), "delete /tmp/x/a; delete /tmp/x/b; delete $D"},
	{commandstest.Command{Script: "rm a", Directory: "/trees/fix"}, "delete /trees/fix/a"},
	// Unresolved
	{pass("cd \"$(mktemp -d)\" && rm a /b", ""), "delete /b; ?"},
	{pass("f=a; for f in b c; do rm $f; done", ""), "?"},
	{pass("rm *.go", ""), "?"},
	{pass("rm a.{c,h}", ""), "?"},
	{pass("echo x > $OUT", ""), "?"},
	{pass("git ls-files | xargs sed -i s/a/b/", ""), "?"},
	{pass("find . -name '*.o' -delete", ""), "?"},
	{pass("test -f a || echo x > a", ""), "?"},
	{pass("python3 - <<'EOF'\nopen('a', 'w').write('x')\nEOF", ""), "?"},
	{pass("python3 -c 'print(open(\"a\").read())'", ""), ""},
	{pass("npx prettier --write .", ""), "?"},
	{pass("git apply fix.patch", ""), "?"},
	// Failures
	{fail("cat > a <<EOF\nx\nEOF\n./deploy", "error: no"), "write a +x"},
	{fail("sed -i s/a/b/ a && pytest && rm b", failingPytest), "update a; ?"},
	{fail("./deploy && rm a", "error: no"), "?"},
	{fail("rm a", "rm: cannot remove 'a': No such file or directory"), ""},
	{pass("rm a; true", "rm: cannot remove 'a': No such file or directory"), ""},
	{fail("echo x > lib/a", "bash: lib/a: No such file or directory"), ""},
	{fail("echo x > a; )", "bash: syntax error"), ""},
	{commandstest.Command{Script: "rm a; rm b", Refusal: "stopped by the user"}, ""},
}

func TestInferEdits(t *testing.T) {
	for _, test := range writeTests {
		r, _ := commandstest.BuildRun(t, test.call)
		body := test.call.Body()
		var descriptions, paths []string
		for _, edit := range commands.InferEdits(r, r.Agents[0], &r.Agents[0].Events[1], &body) {
			description := string(edit.Op) + " " + edit.Path
			paths = append(paths, edit.Path)
			if edit.MovedTo != "" {
				description += ">" + edit.MovedTo
				paths = append(paths, edit.MovedTo)
			}
			for _, hunk := range edit.Hunks {
				description += " " + strings.Join(hunk.Lines, " ")
			}
			descriptions = append(descriptions, description)
		}
		summary := summarize(t, test.call)
		if summary.HasUnresolvedWrite {
			descriptions = append(descriptions, "?")
		}
		if actual := strings.Join(descriptions, "; "); actual != test.expected {
			t.Errorf("edits of %q = %q, expected %q", test.call.Script, actual, test.expected)
		}
		if strings.Join(summary.Files, ",") != strings.Join(paths, ",") {
			t.Errorf("files of %q = %q, expected %q", test.call.Script, summary.Files, paths)
		}
	}
}

func TestInferEdits_DoesNotGuessWindowsPaths(t *testing.T) {
	call := pass(`rm src\a.go 'src\b.go'`, "")
	root := commandstest.NewRoot(call)
	root.Cwd = `C:\shop`
	r := runtest.BuildRun(t, root)
	body := call.Body()
	edits := commands.InferEdits(r, r.Agents[0], &r.Agents[0].Events[1], &body)
	if len(edits) != 1 || edits[0].Path != `src\b.go` {
		t.Errorf(`edits = %+v, expected only src\b.go`, edits)
	}
}
