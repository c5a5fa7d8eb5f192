package compare

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
	"github.com/agentic-workflow-viewer/awv/app/timeslice"
)

var signatureSeed = maphash.MakeSeed()

// computeSignatures returns a normalized hash of each call and each instruction, by agent and event index.
func computeSignatures(ctx context.Context, side Side) ([][]uint64, error) {
	signatures := make([][]uint64, len(side.Run.Agents))
	for i, agent := range side.Run.Agents {
		signatures[i] = make([]uint64, len(agent.Events))
	}
	s := newSigner(side.Run)
	err := side.ForEachBody(func(id run.EventID, body run.Body) error {
		switch agent, event := side.Run.Event(id); {
		case event.Kind == run.KindCall:
			signatures[id.Agent][id.Event] = s.signCall(agent, event, body)
		case isInstruction(event):
			signatures[id.Agent][id.Event] = s.signInstruction(agent, event, body)
		}
		timeslice.Yield(ctx)
		return ctx.Err()
	})
	return signatures, err
}

func isInstruction(event *run.Event) bool {
	return event.Kind == run.KindTask || event.Kind == run.KindPrompt
}

// signer hashes events without what differs between any two runs: IDs, times and the working directory.
type signer struct {
	hash maphash.Hash
	run  *run.Run
	// isRunID holds the IDs of the run's agents, workflows and calls.
	isRunID map[string]bool
}

func newSigner(r *run.Run) *signer {
	const minIDSize = 6
	s := &signer{run: r, isRunID: map[string]bool{}}
	s.hash.SetSeed(signatureSeed)
	addID := func(id string) { s.isRunID[id] = len(id) >= minIDSize && strings.ContainsAny(id, digits) }
	for _, agent := range r.Agents {
		addID(agent.ID)
		addID(agent.WorkflowID)
		for i := range agent.Events {
			addID(agent.Events[i].CallID)
			addID(agent.Events[i].Peer)
		}
	}
	return s
}

func (s *signer) signInstruction(agent *run.Agent, event *run.Event, body run.Body) uint64 {
	s.hash.Reset()
	s.writeNormalized(s.removeDirectories(agent, cmp.Or(body.Text, event.Title)))
	return s.hash.Sum64()
}

func (s *signer) signCall(agent *run.Agent, event *run.Event, body run.Body) uint64 {
	write := func(text string) { s.writeNormalized(s.removeDirectories(agent, text)) }
	s.hash.Reset()
	write(event.Tool)
	switch {
	case body.Command != "":
		write(body.Command)
	case len(body.Edits) > 0:
		for _, edit := range body.Edits {
			writeEdit(write, edit)
		}
	case body.Encrypted || body.Text == "" && body.Input == "":
		write(cmp.Or(body.Input, event.Title))
	default:
		write(body.Text)
		write(body.Input)
	}
	return s.hash.Sum64()
}

// writeEdit omits context lines and line numbers, which depend on the file and not on the call.
func writeEdit(write func(string), edit run.FileEdit) {
	write(edit.Path)
	write(edit.MovedTo)
	for _, hunk := range edit.Hunks {
		for _, line := range hunk.Lines {
			if !strings.HasPrefix(line, " ") {
				write(line)
			}
		}
	}
}

// removeDirectories makes the paths below the working directory of agent, or of the run, relative.
func (s *signer) removeDirectories(agent *run.Agent, text string) string {
	for _, directory := range slices.Compact([]string{agent.Cwd, s.run.Cwd}) {
		text = textfmt.RemoveDirectory(text, directory)
		if strings.Contains(directory, `\`) {
			// Arguments are JSON, which escapes backslashes.
			text = textfmt.RemoveDirectory(text, strings.ReplaceAll(directory, `\`, `\\`))
		}
		if directory != "" && strings.Contains(text, "-") {
			text = strings.ReplaceAll(text, "/"+flattenPath(directory)+"/", "/./")
		}
	}
	return text
}

// flattenPath returns the name that some CLIs give to the data directory of the project at path.
func flattenPath(path string) string {
	return strings.Map(func(r rune) rune {
		if r > 'z' || !isTokenByte(byte(r)) || r == '_' {
			return '-'
		}
		return r
	}, strings.TrimRight(path, `/\`))
}

// writeNormalized hashes text without its IDs and timestamps.
func (s *signer) writeNormalized(text string) {
	followsIDKey := false
	for start := 0; start < len(text); {
		end := start
		for end < len(text) && isTokenByte(text[end]) {
			end++
		}
		token := text[start:end]
		switch {
		case token == "":
			end++
			_ = s.hash.WriteByte(text[start]) // Writes to a maphash.Hash never fail.
			followsIDKey = followsIDKey && text[start] != '\n'
			start = end
			continue
		case hasShape(text[start:], "0000-00-00T00:00"), hasShape(text[start:], "0000-00-00 00:00"):
			end = len(text) - len(strings.TrimLeft(text[start+len("0000-00-00T"):], digits+":.+-Z"))
		case !followsIDKey:
			_, _ = s.hash.WriteString(s.trimID(token))
		}
		followsIDKey = isIDKey(token) && strings.HasPrefix(text[end:], `":`)
		start = end
	}
	_ = s.hash.WriteByte(0)
}

const digits = "0123456789"

func isTokenByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '-' }

func isIDKey(key string) bool {
	return key == "id" || strings.HasSuffix(key, "_id") || strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "ID")
}

// trimID returns token without the ID that it ends with, which is all of it or follows a hyphen or an underscore.
func (s *signer) trimID(token string) string {
	const maxSuffixSize = 64
	if !strings.ContainsAny(token, digits) {
		return token
	}
	if s.isID(token) {
		return ""
	}
	for start := max(len(token)-maxSuffixSize, 1); start < len(token); start++ {
		if separator := token[start-1]; (separator == '-' || separator == '_') && s.isID(token[start:]) {
			return token[:start]
		}
	}
	return token
}

// isID reports whether token is one of the run's IDs, a UUID or a hash.
func (s *signer) isID(token string) bool {
	const minHashSize, uuidSize, uuidHyphenCount = 7, 36, 4
	const hexadecimalDigits = digits + "abcdef"
	isUUID := len(token) == uuidSize && strings.Count(token, "-") == uuidHyphenCount &&
		strings.Trim(token, hexadecimalDigits+"ABCDEF-") == ""
	isHash := len(token) >= minHashSize && strings.Trim(token, hexadecimalDigits) == "" &&
		strings.ContainsAny(token, "abcdef") && strings.ContainsAny(token, digits)
	return isUUID || isHash || s.isRunID[token]
}

// hasShape reports whether text starts with shape, in which 0 stands for any digit.
func hasShape(text, shape string) bool {
	if len(text) < len(shape) {
		return false
	}
	for i := range len(shape) {
		if text[i] != shape[i] && (shape[i] != '0' || text[i]-'0' >= 10) {
			return false
		}
	}
	return true
}
