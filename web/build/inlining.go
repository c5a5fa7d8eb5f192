package build

import "strings"

// packagesWithoutInlining are patterns of packages that no log record passes through in bulk. Compiling them
// without inlining saves about 0.6 MB of the download. Every other package, such as a new reader, is inlined.
const packagesWithoutInlining = `
	./wasm ./app/ui/... ./app/viewer ./app/view/... ./app/flow/... ./app/relayapi/... ./app/price ./app/text/syntax
	./app/export ./app/export/markdown ./app/export/otlp ./app/export/perfetto ./app/export/svg ./app/text/diagnostic
	./app/run/diff ./app/loader/... ./app/format/awvfile ./app/format/claude/script ./app/format/hooklog
	./app/analysis/attribution ./app/analysis/changes ./app/analysis/commands ./app/analysis/compare
	./app/analysis/failures ./app/analysis/findings ./app/analysis/handoff ./app/analysis/history ./app/analysis/notes
	./app/analysis/plan ./app/analysis/runindex ./app/analysis/summary ./app/analysis/timing ./app/analysis/turns

	github.com/alecthomas/chroma/... github.com/aymanbagabas/go-udiff/... github.com/dlclark/regexp2/...
	github.com/google/uuid
	github.com/klauspost/compress/fse github.com/klauspost/compress/gzip github.com/klauspost/compress/zip
	github.com/maxence-charriere/go-app/... github.com/tdewolff/parse/... github.com/yuin/goldmark/...
	golang.org/x/text/...

	archive/tar compress/... context crypto/... database/sql/driver embed errors fmt html io/... iter log/... maps
	encoding/base64 encoding/csv encoding/hex encoding/json encoding/xml math/big math/rand/... net/... os path/...
	reflect regexp/... runtime/debug sort strconv syscall unicode unicode/utf16 unique
	internal/bisect internal/fmtsort internal/godebug internal/poll internal/reflectlite internal/strconv`

func listInliningFlags() []string {
	var flags []string
	for pattern := range strings.FieldsSeq(packagesWithoutInlining) {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return flags
}
