package openai

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/joho/godotenv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The names of the settings, in the environment or in .env.
const (
	keyVariable          = "OPENAI_API_KEY"
	baseURLVariable      = "OPENAI_BASE_URL"
	organizationVariable = "OPENAI_ORG_ID"
	projectVariable      = "OPENAI_PROJECT_ID"
	timeoutVariable      = "AWV_MODEL_TIMEOUT"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultTimeout = 10 * time.Minute
)

// Settings configures a [Client].
type Settings struct {
	// Key is "" if none is set.
	Key     string
	BaseURL string
	// OrganizationID and ProjectID select the account that is billed. "" is the default of Key.
	OrganizationID, ProjectID string
	// Timeout limits one request, including its retries.
	Timeout time.Duration
}

// LoadSettings reads the environment and, only if that has no API key, the .env file in directory.
// A .env file can come from a cloned repository, so it must not set the URL that receives the user's own key.
func LoadSettings(directory string) (Settings, error) {
	var dotEnvValues map[string]string
	getVariable := func(name string) string {
		return cmp.Or(strings.TrimSpace(os.Getenv(name)), strings.TrimSpace(dotEnvValues[name]))
	}
	if getVariable(keyVariable) == "" {
		var err error
		dotEnvValues, err = readDotEnv(filepath.Join(directory, ".env"))
		if err != nil || getVariable(keyVariable) == "" {
			return Settings{}, err
		}
	}
	settings := Settings{
		Key:            getVariable(keyVariable),
		BaseURL:        cmp.Or(getVariable(baseURLVariable), defaultBaseURL),
		OrganizationID: getVariable(organizationVariable),
		ProjectID:      getVariable(projectVariable),
		Timeout:        defaultTimeout,
	}
	if !isHTTPURL(settings.BaseURL) {
		// The value is omitted, because a URL can contain credentials.
		return Settings{}, fmt.Errorf("%s must be an http or https URL, such as %s", baseURLVariable, defaultBaseURL)
	}
	if timeoutText := getVariable(timeoutVariable); timeoutText != "" {
		timeout, err := time.ParseDuration(timeoutText)
		if err != nil || timeout <= 0 {
			return Settings{}, fmt.Errorf("%s must be a duration such as 90s or 5m, not %q", timeoutVariable, timeoutText)
		}
		settings.Timeout = timeout
	}
	return settings, nil
}

func isHTTPURL(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}

func readDotEnv(path string) (map[string]string, error) {
	// A Python virtual environment is often a directory named .env.
	if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil || !bytes.Contains(data, []byte(keyVariable)) {
		return nil, err
	}
	values, err := godotenv.UnmarshalBytes(data)
	if err != nil {
		// The parser's error is omitted, because it quotes the file, which contains secrets.
		return nil, fmt.Errorf("%s has a line that is not NAME=value", path)
	}
	return values, nil
}
