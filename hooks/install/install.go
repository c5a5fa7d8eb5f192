package install

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tailscale/hujson"
)

// The nesting depths in {"hooks": {EVENT: [{"hooks": [HANDLER]}]}}.
const (
	depthRoot    = 0
	depthEvents  = 1
	depthGroups  = 2
	depthHandler = 5
)

const hooksKey = "hooks"

type handlerGroup struct {
	Hooks []handler `json:"hooks"`
}

// Hook is one of awv's handlers in a settings file.
type Hook struct {
	Event       string
	ProgramPath string
	// GroupIndex and HandlerIndex are the position under Event. A CLI's trust records are keyed by it.
	GroupIndex   int
	HandlerIndex int

	node *hujson.Value
}

// Settings holds the parts of a settings file that concern awv.
type Settings struct {
	Hooks []Hook
	// DisableAllHooks is nil if the file does not set it.
	DisableAllHooks *bool
}

// ReadSettings reads file. A missing file has no hooks.
func (p Program) ReadSettings(file File) (Settings, error) {
	doc, err := file.readDocument()
	if err != nil {
		return Settings{}, err
	}
	settings := Settings{Hooks: p.findHooks(doc)}
	if value := findMember(doc.rootObject, "disableAllHooks"); value != nil {
		settings.DisableAllHooks = new(value.Value.Kind() == kindTrue)
	}
	return settings, nil
}

// ListMissingEvents returns the events for which hooks has no hook.
func ListMissingEvents(hooks []Hook, events []string) []string {
	return slices.DeleteFunc(slices.Clone(events), func(event string) bool {
		return slices.ContainsFunc(hooks, func(hook Hook) bool { return hook.Event == event })
	})
}

// Install adds hooks for the supported events to file, removes those for the unsupported ones, and sets the program
// of existing hooks to p. It appends new hooks, because trust is recorded by position.
func (p Program) Install(file File, events EventSupport) (isChanged bool, err error) {
	doc, err := file.readDocument()
	if err != nil {
		return false, err
	}
	originalContent := doc.encode()
	p.removeHooks(doc, func(event string) bool { return slices.Contains(events.Unsupported, event) })

	expectedHandler := p.buildHandler(file.CLI.Hooks.Dialect)
	existingHooks := p.findHooks(doc)
	for _, hook := range existingHooks {
		if hook.ProgramPath != expectedHandler.parseProgramPath() {
			hook.node.Value = formatValue(doc, depthHandler, expectedHandler)
		}
	}
	eventsObject := castOrEmpty[hujson.Object](doc.ensureMember(doc.rootObject, depthRoot, hooksKey, new(hujson.Object)))
	for _, event := range ListMissingEvents(existingHooks, events.Supported) {
		groups := castOrEmpty[hujson.Array](doc.ensureMember(eventsObject, depthEvents, event, new(hujson.Array)))
		appendElement(doc, groups, depthGroups, handlerGroup{Hooks: []handler{expectedHandler}})
	}

	content := doc.encode()
	if bytes.Equal(content, originalContent) {
		return false, nil
	}
	return true, writeSettings(file.Path, content)
}

// Uninstall removes awv's hooks from file, and the containers that become empty.
func (p Program) Uninstall(file File) (isChanged bool, err error) {
	doc, err := file.readDocument()
	if err != nil || len(p.findHooks(doc)) == 0 {
		return false, err
	}
	isDocumentEmpty := false
	if isLastEventRemoved := p.removeHooks(doc, func(string) bool { return true }); isLastEventRemoved {
		isHooksMember := func(member hujson.ObjectMember) bool { return getMemberName(member) == hooksKey }
		isDocumentEmpty = deleteMembers(doc.rootObject, isHooksMember)
	}
	// A symlink is retained: the user created it, and its target is outside the CLI's directory.
	if isDocumentEmpty && file.CLI.Hooks.Dialect.HasDedicatedFile && file.isRegular() {
		err := file.remove()
		return err == nil, err
	}
	return true, writeSettings(file.Path, doc.encode())
}

func (p Program) findHooks(doc *document) []Hook {
	var hooks []Hook
	for _, event := range findEvents(doc).Members {
		for groupIndex, group := range castOrEmpty[hujson.Array](&event.Value).Elements {
			nodes := findHandlers(group).Elements
			for handlerIndex := range nodes {
				candidate := decodeHandler(nodes[handlerIndex])
				if !p.ownsHandler(candidate) {
					continue
				}
				hooks = append(hooks, Hook{
					Event:        getMemberName(event),
					ProgramPath:  candidate.parseProgramPath(),
					GroupIndex:   groupIndex,
					HandlerIndex: handlerIndex,
					node:         &nodes[handlerIndex],
				})
			}
		}
	}
	return hooks
}

// removeHooks removes awv's hooks from the events that match, and reports whether that removed the last event.
func (p Program) removeHooks(doc *document, matchesEvent func(event string) bool) bool {
	isOwnHandler := func(node hujson.Value) bool { return p.ownsHandler(decodeHandler(node)) }
	pruneGroup := func(group hujson.Value) (isEmptied bool) { return deleteElements(findHandlers(group), isOwnHandler) }
	pruneEvent := func(event hujson.ObjectMember) (isEmptied bool) {
		if !matchesEvent(getMemberName(event)) {
			return false
		}
		return deleteElements(castOrEmpty[hujson.Array](&event.Value), pruneGroup)
	}
	return deleteMembers(findEvents(doc), pruneEvent)
}

// findEvents returns the object that maps event names to handler groups. It is empty if doc has none.
func findEvents(doc *document) *hujson.Object {
	return castOrEmpty[hujson.Object](findMember(doc.rootObject, hooksKey))
}

func findHandlers(group hujson.Value) *hujson.Array {
	return castOrEmpty[hujson.Array](findMember(castOrEmpty[hujson.Object](&group), hooksKey))
}

func decodeHandler(node hujson.Value) handler {
	var decoded handler
	_ = json.Unmarshal(node.Pack(), &decoded) // A malformed value has no command, so awv does not own it.
	return decoded
}
