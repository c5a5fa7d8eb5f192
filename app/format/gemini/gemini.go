// Package gemini reads the session files of the Gemini CLI: the append-only JSONL log, and the single JSON document
// of versions before 0.39.
//
// Each file holds one agent. The log also records edits to the model's history, such as a rewind or a compression.
// The reader does not apply them, because the turns that they remove have happened and were billed.
package gemini

import (
	"path"

	"github.com/agentic-workflow-viewer/awv/app/format"
	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
)

// threadFormat is the value of [run.Thread.Format].
const threadFormat = "gemini-cli"

// projectRootFile holds the working directory of the sessions in its sibling directory "chats".
const projectRootFile = ".project_root"

// Format reads the files under ~/.gemini/tmp/PROJECT/chats.
var Format = &format.Format{
	Name:            "Gemini CLI sessions",
	DisplayNames:    map[string]format.DisplayName{threadFormat: {Default: "Gemini CLI"}},
	ResumeCommand:   "gemini --resume ",
	Open:            openReader,
	NewLinker:       format.StatelessLinker(linkThreads),
	Decode:          decodeBody,
	ClassifySidecar: classifySidecar,
	DocumentMarker:  `"projectHash"`,
}

func openReader(filePath string, record jsonl.Value) format.Reader {
	// A file that the CLI recreates after deleting it has no header.
	hasMessageType := record.Get("type").EqualsString("user") || record.Get("type").EqualsString("gemini")
	isHeaderless := hasMessageType && isMessage(record) && record.Get("timestamp").Exists() && hasParts(record)
	if isHeader(record) || isHeaderless {
		return newReader(filePath)
	}
	return nil
}

func isHeader(record jsonl.Value) bool {
	return record.Get("projectHash").Exists() && record.Get("sessionId").Kind() == jsonl.String
}

func isMessage(record jsonl.Value) bool {
	return record.Get("id").Kind() == jsonl.String && record.Get("type").Kind() == jsonl.String
}

// hasParts reports whether message has the content of the Gemini API, whose parts have no type field.
func hasParts(message jsonl.Value) bool {
	firstPart := message.Get("content").Index(0)
	hasUntypedPart := firstPart.GetFirst("text", "functionResponse").Exists() && !firstPart.Get("type").Exists()
	return hasUntypedPart || message.Get("thoughts").Exists()
}

func classifySidecar(filePath string) format.SidecarMode {
	if path.Base(filePath) == projectRootFile {
		return format.SidecarText
	}
	return format.SidecarNone
}
