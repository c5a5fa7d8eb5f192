package history

import "strings"

// LabelProjects maps each working directory of summaries to its shortest suffix that no other one has,
// such as "api", or "shop/api" and "billing/api". The unknown directory has the label "".
func LabelProjects(summaries []*Summary) map[string]string {
	labels := map[string]string{}
	suffixCounts := map[string]int{}
	for _, s := range summaries {
		if _, isKnown := labels[s.Cwd]; isKnown {
			continue
		}
		labels[s.Cwd] = s.Cwd
		for _, suffix := range listPathSuffixes(s.Cwd) {
			suffixCounts[suffix]++
		}
	}
	for directory := range labels {
		for _, suffix := range listPathSuffixes(directory) {
			if suffixCounts[suffix] == 1 {
				labels[directory] = suffix
				break
			}
		}
	}
	return labels
}

// listPathSuffixes returns the suffixes of directory that follow a separator, shortest first.
func listPathSuffixes(directory string) []string {
	var suffixes []string
	directory = strings.TrimRight(directory, `/\`)
	for i := len(directory) - 1; i >= 0; i-- {
		if i == 0 || directory[i-1] == '/' || directory[i-1] == '\\' {
			suffixes = append(suffixes, directory[i:])
		}
	}
	return suffixes
}
