package export

import (
	"encoding/base64"
	"errors"
	"strings"
)

// LinkKey is the URL fragment parameter that contains an embedded run.
const LinkKey = "data"

// maxLinkSize is a URL length that every browser supports. Chat and email clients often have lower limits.
const maxLinkSize = 64_000

// ErrTooLargeForLink is the error for a run that does not fit in a link.
var ErrTooLargeForLink = errors.New("this run is too large for a link, which holds 48 kB: " +
	"leave out tool outputs or agents, or share a file")

// BuildLink returns pageURL with the run embedded in its fragment, which browsers do not send to the server.
func (c *Copy) BuildLink(pageURL string) (string, error) {
	var link linkBuilder
	link.text.WriteString(pageURL + "#" + LinkKey + "=")
	encoder := base64.NewEncoder(base64.RawURLEncoding, &link)
	if err := c.writeAWV(encoder); err != nil {
		return "", err
	}
	err := encoder.Close()
	return link.text.String(), err
}

// linkBuilder returns an error as soon as the link exceeds maxLinkSize, so that a large run fails early.
type linkBuilder struct{ text strings.Builder }

func (l *linkBuilder) Write(p []byte) (int, error) {
	if l.text.Len()+len(p) > maxLinkSize {
		return 0, ErrTooLargeForLink
	}
	return l.text.Write(p)
}

// DecodeLink decodes the .awv file in the value of [LinkKey]. It ignores whitespace and trailing text. For a truncated
// value it returns the decodable prefix, and the .awv reader reports the truncation.
func DecodeLink(value string) []byte {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	value = strings.Join(strings.Fields(value), "")
	file, _ := base64.RawURLEncoding.DecodeString(value[:len(value)-len(strings.TrimLeft(value, alphabet))])
	return file
}
