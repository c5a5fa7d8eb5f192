package check

import (
	"fmt"
	"io"
	"strings"
)

// The escapes of GitHub's workflow commands. formatLine has already removed line breaks.
var (
	messageEscaper  = strings.NewReplacer("%", "%25")
	propertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// WriteGitHub writes result as workflow commands of GitHub Actions. Whatever fails the check is an error.
func WriteGitHub(w io.Writer, result Result) error {
	var output strings.Builder
	writeAnnotation := func(level, title, message string) {
		fmt.Fprintf(&output, "::%s title=%s::%s\n",
			level, propertyEscaper.Replace(formatLine(title)), messageEscaper.Replace(formatLine(message)))
	}
	for _, runResult := range result.Runs {
		for _, finding := range runResult.Findings {
			level := "warning"
			if finding.FailsCheck {
				level = "error"
			}
			writeAnnotation(level, runResult.formatTitle(), finding.Message())
		}
		for _, notice := range runResult.Notices {
			writeAnnotation("warning", runResult.formatTitle(), notice)
		}
	}
	if budget := result.Budget; budget != nil {
		level := "error"
		if budget.HasPassed {
			level = "notice"
		}
		writeAnnotation(level, "Agent cost", budget.Message)
	}
	for _, problem := range result.Problems {
		writeAnnotation("warning", "Skipped input", problem)
	}
	output.WriteString(result.formatVerdict() + "\n")
	_, err := io.WriteString(w, output.String())
	return err
}
