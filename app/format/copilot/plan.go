package copilot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/format/jsonl"
	"github.com/agentic-workflow-viewer/awv/app/format/toolcall"
	"github.com/agentic-workflow-viewer/awv/app/run"
)

// decodePlan returns the change that a call makes to the checklist, or nil. The checklist is the table "todos"
// of the sql tool, or a Markdown list in old versions.
func decodePlan(arguments jsonl.Value) *run.PlanUpdate {
	if list := arguments.Get("todos"); list.Kind() == jsonl.String {
		return parseChecklist(list.Text())
	}
	var update *run.PlanUpdate
	for _, statement := range tokenizeSQL(arguments.Get("query").Text()) {
		items, clearsTable := parseStatement(statement)
		if clearsTable {
			update = new(run.PlanUpdate)
		}
		if len(items) > 0 {
			update = cmp.Or(update, &run.PlanUpdate{IsPartial: true})
			update.Items = append(update.Items, items...)
		}
	}
	return update
}

func parseChecklist(markdown string) *run.PlanUpdate {
	update := new(run.PlanUpdate)
	for line := range strings.Lines(markdown) {
		line = strings.TrimLeft(strings.TrimSpace(line), "-* ")
		if text, isPending := strings.CutPrefix(line, "[ ] "); isPending {
			update.Items = append(update.Items, run.PlanItem{Text: text, Status: run.PlanPending})
		} else if text, isCompleted := strings.CutPrefix(line, "[x] "); isCompleted {
			update.Items = append(update.Items, run.PlanItem{Text: text, Status: run.PlanCompleted})
		}
	}
	return update
}

// sqlStatement is a list of tokens. Words are in lower case, and a string literal is its value after a leading quote.
type sqlStatement []string

func tokenizeSQL(query string) []sqlStatement {
	statements := []sqlStatement{nil}
	for query = strings.TrimSpace(query); query != ""; query = strings.TrimSpace(query) {
		var token string
		token, query = cutToken(query)
		if lastIndex := len(statements) - 1; token == ";" {
			statements = append(statements, nil)
		} else if token != "" {
			statements[lastIndex] = append(statements[lastIndex], token)
		}
	}
	return statements
}

// cutToken splits query, which does not start with a space, after its first token. That is "" for a comment.
func cutToken(query string) (token, rest string) {
	if strings.HasPrefix(query, "--") {
		_, rest, _ = strings.Cut(query, "\n")
		return "", rest
	}
	if quote := query[:1]; quote == "'" || quote == `"` {
		var pieces []string
		// A doubled quote continues the literal.
		for rest = query; strings.HasPrefix(rest, quote); {
			var piece string
			piece, rest, _ = strings.Cut(rest[1:], quote)
			pieces = append(pieces, piece)
		}
		return "'" + strings.Join(pieces, quote), rest
	}
	end := strings.IndexAny(query, " \t\r\n(),;='\"")
	if end < 0 {
		end = len(query)
	}
	end = max(end, 1)
	return strings.ToLower(query[:end]), query[end:]
}

// cut splits s around the first token that equals keyword.
func (s sqlStatement) cut(keyword string) (before, after sqlStatement) {
	if i := slices.Index(s, keyword); i >= 0 {
		return s[:i], s[i+1:]
	}
	return s, nil
}

// parseStatement returns the items that an INSERT, UPDATE or DELETE on the table "todos" changes.
// It supports rows that are selected by their ID.
func parseStatement(statement sqlStatement) (items []run.PlanItem, clearsTable bool) {
	const maxTableIndex = 4 // As in INSERT OR REPLACE INTO todos.
	tableIndex := slices.Index(statement, "todos")
	if tableIndex < 1 || tableIndex > maxTableIndex {
		return nil, false
	}
	clauses, condition := statement[tableIndex+1:].cut("where")
	var change run.PlanItem
	switch statement[0] {
	case "insert":
		return parseRows(clauses), false
	case "delete":
		change.Status = run.PlanRemoved
		clearsTable = condition == nil
	case "update":
		for i := 0; i+2 < len(clauses); i++ {
			if clauses[i+1] == "=" {
				setColumn(&change, clauses[i], clauses[i+2])
			}
		}
	}
	if change == (run.PlanItem{}) || len(condition) < 3 || condition[0] != "id" {
		return nil, clearsTable
	}
	condition, _ = condition.cut("and")
	for _, token := range condition {
		if strings.HasPrefix(token, "'") && (condition[1] == "=" || condition[1] == "in") {
			change.ID = token[1:]
			items = append(items, change)
		}
	}
	return items, false
}

// parseRows parses "(COLUMN, ...) VALUES (VALUE, ...), ...".
func parseRows(clauses sqlStatement) []run.PlanItem {
	header, rows := clauses.cut("values")
	isPunctuation := func(token string) bool { return token == "(" || token == "," || token == ")" }
	columns := slices.DeleteFunc(slices.Clone(header), isPunctuation)
	rows, _ = rows.cut("on")
	var items []run.PlanItem
	var depth, columnIndex int
	for _, token := range rows {
		switch {
		case token == "(" && depth == 0:
			depth++
			columnIndex = 0
			items = append(items, run.PlanItem{Status: run.PlanPending})
		case token == "(":
			depth++
		case token == ")" && depth > 0:
			depth--
		case token == "," && depth == 1:
			columnIndex++
		case depth == 1 && columnIndex < len(columns):
			setColumn(&items[len(items)-1], columns[columnIndex], token)
		}
	}
	return slices.DeleteFunc(items, func(item run.PlanItem) bool { return item.Text == "" })
}

func setColumn(item *run.PlanItem, column, token string) {
	value := strings.TrimPrefix(token, "'")
	switch column {
	case "id":
		item.ID = value
	case "title":
		item.Text = value
	case "status":
		item.Status = cmp.Or(toolcall.ParsePlanStatus(value), item.Status)
	}
}
