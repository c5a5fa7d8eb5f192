package check

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/agentic-workflow-viewer/awv/app/run"
	"github.com/agentic-workflow-viewer/awv/app/text/textfmt"
)

type junitReport struct {
	XMLName      xml.Name     `xml:"testsuites"`
	Name         string       `xml:"name,attr"`
	TestCount    int          `xml:"tests,attr"`
	FailureCount int          `xml:"failures,attr"`
	Suites       []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name         string      `xml:"name,attr"`
	TestCount    int         `xml:"tests,attr"`
	FailureCount int         `xml:"failures,attr"`
	Cases        []junitCase `xml:"testcase"`
	Output       string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Name      string        `xml:"name,attr"`
	ClassName string        `xml:"classname,attr"`
	Seconds   string        `xml:"time,attr,omitempty"`
	Failure   *junitFailure `xml:"failure"`
	Output    string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Details string `xml:",chardata"`
}

// WriteJUnit writes result as JUnit XML, with one suite per run and one test case per agent.
// The budget and the skipped input have a suite of their own.
func WriteJUnit(w io.Writer, result Result) error {
	report := junitReport{Name: "awv check"}
	for _, runResult := range result.Runs {
		report.addSuite(newRunSuite(runResult))
	}
	if result.Budget != nil || len(result.Problems) > 0 {
		report.addSuite(newOverallSuite(result))
	}
	document, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(document)+"\n")
	return err
}

func (r *junitReport) addSuite(suite junitSuite) {
	suite.TestCount = len(suite.Cases)
	for _, testCase := range suite.Cases {
		if testCase.Failure != nil {
			suite.FailureCount++
		}
	}
	r.TestCount += suite.TestCount
	r.FailureCount += suite.FailureCount
	r.Suites = append(r.Suites, suite)
}

func newRunSuite(result RunResult) junitSuite {
	findingsByAgent := map[*run.Agent][]Finding{}
	for _, finding := range result.Findings {
		for _, agent := range finding.Agents {
			findingsByAgent[agent] = append(findingsByAgent[agent], finding)
		}
	}
	suite := junitSuite{
		Name:   formatLine(result.formatTitle()),
		Output: joinLines(append([]string{result.formatSummary()}, result.Notices...)),
	}
	labelCounts := map[string]int{}
	for _, agent := range result.Run.Agents {
		testCase := newAgentCase(agent, findingsByAgent[agent])
		testCase.ClassName = formatLine(result.Run.ID)
		// CI servers merge test cases of equal name, which could hide a failure.
		labelCounts[testCase.Name]++
		if labelCounts[testCase.Name] > 1 {
			testCase.Name += " (" + formatLine(agent.ID) + ")"
		}
		suite.Cases = append(suite.Cases, testCase)
	}
	return suite
}

func newAgentCase(agent *run.Agent, agentFindings []Finding) junitCase {
	testCase := junitCase{Name: formatLine(textfmt.SingleLine(agent.Label))}
	if !agent.Untimed {
		testCase.Seconds = strconv.FormatFloat(agent.FinalState().Elapsed.Seconds(), 'f', 3, 64)
	}
	var failures, warnings []string
	for _, finding := range agentFindings {
		line := finding.Severity.String() + ": " + finding.Message()
		if !finding.FailsCheck {
			warnings = append(warnings, line)
			continue
		}
		failures = append(failures, line)
		if testCase.Failure == nil {
			testCase.Failure = &junitFailure{Message: formatLine(finding.Message()), Type: string(finding.Kind)}
		}
	}
	if testCase.Failure != nil {
		testCase.Failure.Details = joinLines(failures)
	}
	testCase.Output = joinLines(warnings)
	return testCase
}

func newOverallSuite(result Result) junitSuite {
	suite := junitSuite{Name: "All runs", Output: joinLines(result.Problems)}
	if budget := result.Budget; budget != nil {
		message := formatLine(budget.Message)
		testCase := junitCase{Name: "Cost", ClassName: "budget", Output: message}
		if !budget.HasPassed {
			testCase.Failure = &junitFailure{Message: message, Type: "max_cost", Details: message}
		}
		suite.Cases = append(suite.Cases, testCase)
	}
	return suite
}

func joinLines(lines []string) string {
	formatted := make([]string, len(lines))
	for i, line := range lines {
		formatted[i] = formatLine(line)
	}
	return strings.Join(formatted, "\n")
}
