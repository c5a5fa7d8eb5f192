// Package awvfile writes and reads .awv files, which hold one run as gzipped JSON lines.
// docs/formats/awv.md is the specification.
//
// Users store these files, so the JSON keys and enum names are fixed. A change
// to the model must change only the encode and decode functions.
package awvfile

// Version is the newest version of the format that this package reads, and the one that it writes.
const Version = 1

// Name is the Format of a run that was read from an .awv file.
const Name = "awv"

// The values of a record's "type".
const (
	typeHeader  = "awv"
	typeAgent   = "agent"
	typeRequest = "request"
	typeEvent   = "event"
	typeEnd     = "end"
)

type headerRecord struct {
	Type             string          `json:"type"`
	Version          int             `json:"version"`
	AgentCount       int             `json:"agents"`
	EventCount       int             `json:"events"`
	InitialViewState string          `json:"opening,omitempty"`
	Omissions        omissionsRecord `json:"omitted,omitzero"`
}

type agentRecord struct {
	Type                      string           `json:"type"`
	ID                        string           `json:"id"`
	ParentID                  string           `json:"parent,omitempty"`
	SessionID                 string           `json:"session,omitempty"`
	TracedSessionID           string           `json:"traced_session,omitempty"`
	HasSessionScopedID        bool             `json:"local,omitempty"`
	SpawnCallID               string           `json:"spawn_call,omitempty"`
	Alias                     string           `json:"address,omitempty"`
	InputAgentIDs             []string         `json:"after,omitempty"`
	OriginalFormat            string           `json:"origin"`
	Priority                  string           `json:"evidence"`
	Untimed                   bool             `json:"untimed,omitempty"`
	ErrorsUnknown             bool             `json:"errors_unknown,omitempty"`
	Internal                  bool             `json:"internal,omitempty"`
	MayIncludeInheritedTokens bool             `json:"may_include_inherited_tokens,omitempty"`
	Label                     string           `json:"label,omitempty"`
	Role                      string           `json:"role,omitempty"`
	Model                     string           `json:"model,omitempty"`
	WorkflowID                string           `json:"workflow,omitempty"`
	Phase                     string           `json:"phase,omitempty"`
	Title                     string           `json:"title,omitempty"`
	Cwd                       string           `json:"cwd,omitempty"`
	Branch                    string           `json:"branch,omitempty"`
	ExitTime                  int64            `json:"exited,omitempty"`
	ReportedUSD               *float64         `json:"stated_usd,omitempty"`
	Workflows                 []workflowRecord `json:"workflows,omitempty"`
	Statuses                  []statusRecord   `json:"statuses,omitempty"`
	Notes                     []NoteRecord     `json:"notes,omitempty"`
}

type workflowRecord struct {
	ID                string        `json:"id"`
	Name              string        `json:"name,omitempty"`
	Description       string        `json:"description,omitempty"`
	Status            string        `json:"status,omitempty"`
	Error             string        `json:"error,omitempty"`
	Phases            []phaseRecord `json:"phases,omitempty"`
	MissingAgentCount int           `json:"missing,omitempty"`
}

type phaseRecord struct {
	Title  string `json:"title"`
	Detail string `json:"detail,omitempty"`
}

type statusRecord struct {
	Time   int64  `json:"time,omitempty"`
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

type requestRecord struct {
	Type         string  `json:"type"`
	AgentIndex   int     `json:"agent"`
	Time         int64   `json:"time,omitempty"`
	Model        string  `json:"model,omitempty"`
	Input        int64   `json:"input,omitempty"`
	CacheRead    int64   `json:"cache_read,omitempty"`
	CacheWrite   int64   `json:"cache_write,omitempty"`
	CacheWrite1h int64   `json:"cache_write_1h,omitempty"`
	Output       int64   `json:"output,omitempty"`
	Priority     bool    `json:"priority,omitempty"`
	Flex         bool    `json:"flex,omitempty"`
	Ultrafast    bool    `json:"ultrafast,omitempty"`
	Fast         bool    `json:"fast,omitempty"`
	WebSearches  int32   `json:"web_searches,omitempty"`
	IsAggregate  bool    `json:"sum,omitempty"`
	ReportedUSD  float64 `json:"usd,omitempty"`
}

type eventRecord struct {
	Type        string   `json:"type"`
	AgentIndex  int32    `json:"agent"`
	Kind        string   `json:"kind"`
	Time        int64    `json:"time,omitempty"`
	End         int64    `json:"end,omitempty"`
	Action      string   `json:"action,omitempty"`
	Outcome     string   `json:"outcome,omitempty"`
	Title       string   `json:"title,omitempty"`
	Tool        string   `json:"tool,omitempty"`
	CallID      string   `json:"call_id,omitempty"`
	ArgumentsID uint32   `json:"arguments,omitempty"`
	Result      string   `json:"result,omitempty"`
	ResultSize  int32    `json:"result_size,omitempty"`
	Peer        string   `json:"peer,omitempty"`
	Files       []string `json:"files,omitempty"`

	InputSize        int32 `json:"input_size,omitempty"`
	OutputSize       int32 `json:"output_size,omitempty"`
	MayFollowRequest bool  `json:"script_step,omitempty"`

	Text      string        `json:"text,omitempty"`
	Encrypted bool          `json:"encrypted,omitempty"`
	Command   string        `json:"command,omitempty"`
	Directory string        `json:"directory,omitempty"`
	Input     string        `json:"input,omitempty"`
	Output    string        `json:"output,omitempty"`
	ExitCode  *int          `json:"exit_code,omitempty"`
	Edits     []editRecord  `json:"edits,omitempty"`
	Images    []imageRecord `json:"images,omitempty"`
	Plan      *planRecord   `json:"plan,omitempty"`
}

type planRecord struct {
	Items     []planItemRecord `json:"items,omitempty"`
	IsPartial bool             `json:"partial,omitempty"`
}

type planItemRecord struct {
	ID     string `json:"id,omitempty"`
	Text   string `json:"text,omitempty"`
	Status string `json:"status,omitempty"`
}

type editRecord struct {
	Path    string       `json:"path"`
	MovedTo string       `json:"moved_to,omitempty"`
	Op      string       `json:"op"`
	Hunks   []hunkRecord `json:"hunks,omitempty"`
}

type hunkRecord struct {
	OldStart int      `json:"old_start,omitempty"`
	NewStart int      `json:"new_start,omitempty"`
	Lines    []string `json:"lines,omitempty"`
}

type imageRecord struct {
	MediaType string `json:"media_type"`
	Base64    string `json:"base64"`
}

type endRecord struct {
	Type string `json:"type"`
}
