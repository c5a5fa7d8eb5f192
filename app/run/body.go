package run

// Body is the full content of an event, decoded when it is shown, searched or exported.
// Every string is valid UTF-8 and is untrusted log text, which must never be interpreted as HTML.
type Body struct {
	// Text is Markdown: a prompt, answer, thinking, message or summary, or the text that a spawn or message call sends.
	Text string
	// Encrypted is set if the log holds Text only as ciphertext.
	Encrypted bool
	// Command is a complete shell command or script.
	Command string
	// Directory is the working directory of Command if the log records one per call.
	// It is absolute, or relative to the agent's working directory.
	Directory string
	// Input is a call's arguments as indented JSON, if no other field shows them.
	Input string
	// Output is a call's result as plain text. It may contain ANSI escapes.
	Output string
	// ExitCode is nil unless the log records one.
	ExitCode *int
	Edits    []FileEdit
	Images   []Image
	// Plan is set for a call with [ActionPlan]. Input has the same content as the call's raw arguments.
	Plan *PlanUpdate
}

// EditOp is the operation that an edit applies to its file.
type EditOp string

// The edit operations. EditWrite sets the whole content of a new or existing file.
const (
	EditUpdate EditOp = "update"
	EditWrite  EditOp = "write"
	EditDelete EditOp = "delete"
)

// FileEdit is one call's change to one file.
type FileEdit struct {
	Path    string
	MovedTo string
	Op      EditOp
	Hunks   []Hunk
}

// Hunk is a contiguous range of lines in a diff.
type Hunk struct {
	// OldStart and NewStart are the numbers of the first line, or 0 if the log omits them.
	OldStart, NewStart int
	// Lines each start with ' ', '-' or '+' and have no line break.
	Lines []string
}

// Image is an image embedded in the log.
type Image struct {
	MediaType string
	Base64    string
}
