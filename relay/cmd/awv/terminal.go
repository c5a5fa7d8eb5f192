package main

import (
	"os"

	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"github.com/agentic-workflow-viewer/awv/app/tui/styled"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// detectColorProfile returns what standard output supports. In a pipe that is no escape sequence at all.
func detectColorProfile() colorprofile.Profile {
	profile := colorprofile.Detect(os.Stdout, os.Environ())
	// The library accepts only a boolean, but by convention any value counts.
	if os.Getenv("NO_COLOR") != "" {
		return min(profile, colorprofile.ASCII)
	}
	return profile
}

// newOutputTheme returns the theme of standard output. It does not query the terminal, which could block.
func newOutputTheme() *styled.Theme {
	return styled.NewTheme(detectColorProfile(), styled.BackgroundUnknown)
}

// measureOutputWidth returns the width of the terminal on standard output, or [styled.Unlimited].
func measureOutputWidth() int {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width <= 0 {
		return styled.Unlimited
	}
	return width
}
