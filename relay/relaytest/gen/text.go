package gen

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"strings"
	"time"
)

var (
	projects = []string{"shop", "billing", "search", "mobile", "docs", "infra", "crm"}
	verbs    = strings.Fields("audit check fix review trace update measure document simplify migrate test rename")
	nouns    = strings.Fields("cart coupon stock invoice session cache router schema " +
		"queue worker token ledger shipping tax report upload")
	fillers = strings.Fields("the a is when before after because only every returns reads " +
		"drops keeps fails now twice — café → naïve so it and of in")
)

var chineseReplacer = strings.NewReplacer(
	" the ",
	`\u8fd9\u4e2a`,
	" is ",
	`\u662f`,
	" when ",
	`\u5f53\u65f6`,
	" before ",
	`\u4e4b\u524d`,
	" after ",
	`\u4e4b\u540e`,
	" because ",
	`\u56e0\u4e3a`,
	" only ",
	`\u53ea\u6709`,
	" every ",
	`\u6bcf\u4e2a`,
	" and ",
	`\u548c`,
	"The ",
	`\u8be5`,
	"total",
	`\u603b\u8ba1`,
	" → ",
	`\ud83d\udc49`,
)

// textSource is the seeded source of all generated text.
type textSource struct {
	*rand.Rand
	randomBytes *rand.ChaCha8
	// sourceCode is a long source file from which outputs are sliced.
	sourceCode string
}

func newTextSource(seed uint64) *textSource {
	var key [32]byte
	copy(key[:], fmt.Sprint(seed))
	w := &textSource{randomBytes: rand.NewChaCha8(key)}
	w.Rand = rand.New(w.randomBytes)
	var listing strings.Builder
	for listing.Len() < 2*MB {
		verb := pickRandom(w, verbs)
		a := pickRandom(w, nouns)
		b := pickRandom(w, nouns)
		fmt.Fprintf(
			&listing,
			"// %s\nexport async function %s_%s%d(%s, options = {}) {\n",
			w.generateSentence(),
			verb,
			a,
			w.IntN(900),
			b,
		)
		for range 1 + w.IntN(5) {
			c := pickRandom(w, nouns)
			listing.WriteString(pickRandom(w, []string{
				fmt.Sprintf("  const %s = await db.query(\"SELECT * FROM %s WHERE id = ?\", [%s.id]);\n", c, a, b),
				fmt.Sprintf("  if (!%s?.%s) throw new RangeError(`no %s for ${%s.name}`);\n", b, c, c, b),
				fmt.Sprintf(
					"  for (const item of %s.items) {\n    total += Math.round(item.%s * %d) / 100;\n  }\n",
					b,
					c,
					w.IntN(100),
				),
				fmt.Sprintf("  log.debug('%s', { %s, at: \"%s\", pattern: /\\d+\\s/ });\n", verb, c, w.generateHex(8)),
			}))
		}
		fmt.Fprintf(&listing, "  return { ...%s, state: '%s' };\n}\n\n", b, verb)
	}
	w.sourceCode = listing.String()
	return w
}

func pickRandom(w *textSource, from []string) string { return from[w.IntN(len(from))] }

// generateSize draws from a log-normal distribution around median, which resembles the sizes in real logs.
func (w *textSource) generateSize(median int) int {
	return 1 + int(float64(median)*math.Exp(min(w.NormFloat64(), 3.5)))
}

func (w *textSource) bytes(n int) []byte {
	data := make([]byte, n)
	_, _ = w.randomBytes.Read(data) // It never fails.
	return data
}

func (w *textSource) generateHex(n int) string { return fmt.Sprintf("%x", w.bytes(n/2+1))[:n] }

func (w *textSource) generateToken(n int) string {
	return base64.RawURLEncoding.EncodeToString(w.bytes(n * 3 / 4))
}

func (w *textSource) generateUUID() string {
	return w.generateHex(
		8,
	) + "-" + w.generateHex(
		4,
	) + "-4" + w.generateHex(
		3,
	) + "-8" + w.generateHex(
		3,
	) + "-" + w.generateHex(
		12,
	)
}

// uuidV7 is a UUID of version 7.
func (w *textSource) uuidV7(at time.Time) string {
	ms := fmt.Sprintf("%012x", at.UnixMilli())
	return ms[:8] + "-" + ms[8:] + "-7" + w.generateUUID()[15:]
}

func (w *textSource) path() string {
	return "src/" + pickRandom(w, nouns) + "/" + pickRandom(w, verbs) + ".js"
}

func (w *textSource) task() string {
	verb := pickRandom(w, verbs)
	return fmt.Sprintf("%s%s the %s code in %s", strings.ToUpper(verb[:1]), verb[1:], pickRandom(w, nouns), w.path())
}

func (w *textSource) generateSentence() string {
	text := []string{"The", pickRandom(w, nouns)}
	for range 2 + w.IntN(4) {
		text = append(text, pickRandom(w, fillers), pickRandom(w, fillers), pickRandom(w, nouns))
	}
	return strings.Join(text, " ") + "."
}

func (w *textSource) generateParagraph(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(w.generateSentence() + " ")
	}
	return strings.TrimSpace(text.String())
}

func (w *textSource) markdown() string {
	return fmt.Sprintf(
		"%s\n\n- **%s**: %s\n- `%s`: %s\n\n```js\n%s```\n\n| File | Result |\n|---|---|\n| `%s` | passes |",
		w.generateParagraph(
			w.generateSize(200),
		),
		pickRandom(w, nouns),
		w.generateSentence(),
		w.path(),
		w.generateSentence(),
		w.code(150),
		w.path(),
	)
}

// code returns whole lines totaling about size bytes.
func (w *textSource) code(size int) string {
	const longestLine = 400
	text := w.sourceCode[w.IntN(len(w.sourceCode)-size-2*longestLine):]
	text = text[strings.IndexByte(text, '\n')+1:]
	return text[:size+strings.IndexByte(text[size:], '\n')+1]
}

func (w *textSource) testOutput(failed bool) string {
	var text strings.Builder
	for range min(w.generateSize(10), 300) {
		fmt.Fprintf(&text, "\x1b[32m✓\x1b[0m %s \x1b[2m(%d ms)\x1b[0m\n", w.generateSentence(), w.IntN(90))
	}
	if failed {
		fmt.Fprintf(&text, "\x1b[31mFAIL\x1b[0m %s: got %d, expected %d\n", w.path(), w.IntN(5), 5+w.IntN(5))
	}
	return text.String()
}

// generatePNG returns a noise image of about size bytes, in base64.
func (w *textSource) generatePNG(size int) string {
	side := 1 + int(math.Sqrt(float64(size)))
	grayImage := &image.Gray{Pix: w.bytes(side * side), Stride: side, Rect: image.Rect(0, 0, side, side)}
	var data bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&data, grayImage) // Writing to a buffer cannot fail.
	return base64.StdEncoding.EncodeToString(data.Bytes())
}

// quoteJSON writes text as a JSON string, as the CLIs do.
func quoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// prefixLines returns the lines of text, each prefixed with sign.
func prefixLines(sign, text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, sign+line)
	}
	return lines
}
