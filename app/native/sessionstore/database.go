package sessionstore

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
)

var errNoSessionTable = errors.New("it is a SQLite database without OpenCode's session table")

// sessionQuery selects the sessions of the table %s.
const sessionQuery = `SELECT id, coalesce(parent_id, ''), time_updated,
	json_object('id', id, 'parentID', parent_id, 'directory', directory, 'title', title, 'version', version,
		'time', json_object('created', time_created))
	FROM %s`

// The tail queries select the modification time and a checksum of the last messages of the session ?1.
const (
	tailQueryV1 = `WITH tail AS (SELECT id, time_updated, octet_length(data) AS size FROM message
			WHERE session_id = ?1 ORDER BY time_created DESC, id DESC LIMIT 4)
		SELECT coalesce(max(time_updated), 0), coalesce(sum(time_updated + size), 0) FROM (
			SELECT time_updated, size FROM tail UNION ALL
			SELECT time_updated, octet_length(data) FROM part WHERE message_id IN (SELECT id FROM tail))`
	tailQueryV2 = `SELECT coalesce(max(time_updated), 0), coalesce(sum(time_updated + size), 0) FROM (
		SELECT time_updated, octet_length(data) AS size FROM session_message
		WHERE session_id = ?1 ORDER BY seq DESC LIMIT 16)`
)

// recordTable is a table whose data column holds a JSON object without the fields that other columns hold.
type recordTable struct {
	name string
	// fields are the arguments of json_object for those other fields.
	fields string
}

var (
	tablesV1 = []recordTable{
		{"message", `'id', id, 'sessionID', session_id`},
		{"part", `'id', id, 'sessionID', session_id, 'messageID', message_id`},
	}
	tablesV2 = []recordTable{{"session_message", `'id', id, 'sessionID', session_id, 'type', type, 'seq', seq`}}
)

// database is the backend for opencode.db, which OpenCode has used since version 1.2.
type database struct {
	file sqliteFile
	// listedState is the state of file at the last listing.
	listedState fileState
	// transaction and statements are set during readConsistently. statements is keyed by query.
	transaction *sql.Tx
	statements  map[string]*sql.Stmt
}

func (d *database) hasChanged() bool {
	state := d.file.readState()
	hasChanged := state != d.listedState
	d.listedState = state
	return hasChanged
}

func (d *database) readConsistently(read func() error) error {
	return d.file.readSnapshot(func(transaction *sql.Tx) error {
		d.transaction = transaction
		d.statements = map[string]*sql.Stmt{}
		return read()
	})
}

// queryRows calls visit for each row of query. It prepares each query once per transaction.
func (d *database) queryRows(query string, visit func(*sql.Rows) error, arguments ...any) error {
	if d.statements[query] == nil {
		statement, err := d.transaction.Prepare(query)
		if err != nil {
			return err
		}
		d.statements[query] = statement
	}
	rows, err := d.statements[query].Query(arguments...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports the error.
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (d *database) listSessions() ([]session, error) {
	hasTable := map[string]bool{}
	err := d.queryRows(`SELECT name FROM sqlite_schema WHERE type = 'table'`, func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&name)
		hasTable[name] = true
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(hasTable) > 0 && !hasTable["session"] && !hasTable["session_v2"] {
		return nil, errNoSessionTable
	}
	sessionsByID := map[string]session{}
	for _, table := range []string{"session", "session_v2"} {
		if !hasTable[table] {
			continue
		}
		if err := d.collectSessions(table, sessionsByID); err != nil {
			return nil, err
		}
	}
	return slices.Collect(maps.Values(sessionsByID)), nil
}

// collectSessions adds the sessions of table. OpenCode 2 copies the sessions of 1.x, and either version may
// continue them, so the copy that was updated last is used.
func (d *database) collectSessions(table string, sessionsByID map[string]session) error {
	return d.queryRows(fmt.Sprintf(sessionQuery, table), func(rows *sql.Rows) error {
		current := session{isV2: table == "session_v2"}
		if err := rows.Scan(&current.id, &current.parentID, &current.version.modified, &current.info); err != nil {
			return err
		}
		current.version.checksum = uint64(crc32.ChecksumIEEE(current.info))
		if other, exists := sessionsByID[current.id]; !exists || current.version.modified > other.version.modified {
			sessionsByID[current.id] = current
		}
		return nil
	})
}

func (d *database) readTailVersion(s session) (tail version, err error) {
	query := tailQueryV1
	if s.isV2 {
		query = tailQueryV2
	}
	err = d.queryRows(query, func(rows *sql.Rows) error { return rows.Scan(&tail.modified, &tail.checksum) }, s.id)
	return tail, err
}

func (d *database) visitRecords(s session, expectsAll bool, visit func(record) error) error {
	tables := tablesV1
	if s.isV2 {
		tables = tablesV2
	}
	for _, table := range tables {
		if err := d.visitTable(table, s.id, expectsAll, visit); err != nil {
			return err
		}
	}
	return nil
}

// visitTable reads the rows' content in the same query if expectsAll is set, and otherwise on demand.
func (d *database) visitTable(table recordTable, sessionID string, expectsAll bool, visit func(record) error) error {
	contentColumns := "json_object(" + table.fields + "), data FROM " + table.name
	var current record
	var fields, data sql.RawBytes
	columns := []any{&current.id, &current.version.modified, &current.version.checksum}
	query := "SELECT id, time_updated, octet_length(data)"
	if expectsAll {
		query += ", " + contentColumns
		columns = append(columns, &fields, &data)
		current.appendJSON = func(buffer []byte) ([]byte, error) { return appendMerged(buffer, fields, data), nil }
	} else {
		query += " FROM " + table.name
		current.appendJSON = func(buffer []byte) ([]byte, error) {
			err := d.queryRows("SELECT "+contentColumns+" WHERE id = ?", func(rows *sql.Rows) error {
				err := rows.Scan(&fields, &data)
				buffer = appendMerged(buffer, fields, data)
				return err
			}, current.id)
			return buffer, err
		}
	}
	return d.queryRows(query+" WHERE session_id = ?", func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		return visit(current)
	}, sessionID)
}

// appendMerged appends one object with the fields of two. If second is not an object, the result is invalid JSON,
// which the loader reports as a skipped line.
func appendMerged(buffer, first, second []byte) []byte {
	buffer = append(buffer, bytes.TrimSuffix(first, []byte("}"))...)
	buffer = append(buffer, ',')
	return append(buffer, bytes.TrimPrefix(bytes.TrimSpace(second), []byte("{"))...)
}
