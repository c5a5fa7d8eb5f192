package gen

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // Registers the driver.
)

// repeatRowsScript extends the session of an OpenCode database with copies of its messages, an hour apart,
// until it has about the size :bytes, half of which is data. It also restores the page size of real databases.
const repeatRowsScript = `PRAGMA journal_mode = off; PRAGMA page_size = 4096; VACUUM;
	CREATE TEMP TABLE copy AS WITH RECURSIVE numbers(n) AS (
		SELECT 1 UNION ALL SELECT n + 1 FROM numbers
		WHERE 2 * n < :bytes / ((SELECT sum(length(data)) FROM part) + (SELECT sum(length(data)) FROM message))
	) SELECT printf('-%06d', n) AS suffix, n * 3600000 AS delay FROM numbers;
	INSERT INTO message SELECT id || suffix, session_id, time_created + delay, time_updated + delay,
		json_replace(data, '$.time.created', data ->> '$.time.created' + delay,
			'$.time.completed', data ->> '$.time.completed' + delay)
	FROM copy CROSS JOIN message;
	INSERT INTO part SELECT id || suffix, message_id || suffix, session_id, time_created + delay, time_updated + delay,
		json_replace(data, '$.time.start', data ->> '$.time.start' + delay,
			'$.state.time.start', data ->> '$.state.time.start' + delay,
			'$.state.time.end', data ->> '$.state.time.end' + delay)
	FROM copy CROSS JOIN part;
	PRAGMA journal_mode = wal`

// repeatDatabase writes one long session that consists of copies of the session in the database capture.
func (g *generator) repeatDatabase(capture []byte) error {
	path := filepath.Join(g.logs.Dir, "opencode.db")
	if err := errors.Join(os.MkdirAll(g.logs.Dir, 0o750), os.WriteFile(path, capture, 0o600)); err != nil {
		return err
	}
	database, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	database.SetMaxOpenConns(1)
	if _, err = database.Exec(repeatRowsScript, sql.Named("bytes", g.spec.Bytes)); err == nil {
		err = database.QueryRow(`SELECT count(*) FROM part WHERE data ->> 'type' = 'tool'`).Scan(&g.logs.CallCount)
	}
	g.logs.Files = append(g.logs.Files, path)
	g.logs.Bytes = g.spec.Bytes
	return errors.Join(err, database.Close())
}
