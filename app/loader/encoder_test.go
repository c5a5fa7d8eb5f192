package loader_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

// fileEncoder compresses, archives and re-encodes test input.
type fileEncoder struct{ t *testing.T }

func (e fileEncoder) assertNoError(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e fileEncoder) write(w io.Writer, data []byte) {
	_, err := w.Write(data)
	e.assertNoError(err)
}

func (e fileEncoder) toGzip(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	e.write(w, data)
	e.assertNoError(w.Close())
	return out.Bytes()
}

func (e fileEncoder) toZstd(data []byte) []byte {
	w, err := zstd.NewWriter(nil)
	e.assertNoError(err)
	return w.EncodeAll(data, nil)
}

// toZip also adds entries that are not logs.
func (e fileEncoder) toZip(data []byte) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	entries := map[string][]byte{"logs/log": data, "__MACOSX/logs/._log": data[:9], "logs/README": []byte("hello")}
	for name, content := range entries {
		entry, err := w.Create(name)
		e.assertNoError(err)
		e.write(entry, content)
	}
	e.assertNoError(w.Close())
	return out.Bytes()
}

func (e fileEncoder) toTar(data []byte) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	e.assertNoError(w.WriteHeader(&tar.Header{Name: "./logs/log", Size: int64(len(data))}))
	e.write(w, data)
	e.assertNoError(w.Close())
	return out.Bytes()
}

func (e fileEncoder) toUTF16(data []byte) []byte {
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
	e.assertNoError(err)
	return encoded
}

// toIndentedJSON sorts the keys of each record and indents it, like `jq -S`.
func (e fileEncoder) toIndentedJSON(data []byte) []byte {
	var out []byte
	for line := range bytes.Lines(data) {
		var record any
		e.assertNoError(json.Unmarshal(line, &record))
		indented, err := json.MarshalIndent(record, "", "  ")
		e.assertNoError(err)
		out = append(out, indented...)
		out = append(out, '\n')
	}
	return out
}
