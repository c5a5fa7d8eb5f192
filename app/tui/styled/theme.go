package styled

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
)

// Background is the brightness of the terminal's background.
type Background uint8

// The backgrounds.
const (
	BackgroundUnknown Background = iota
	BackgroundDark
	BackgroundLight
)

// palette has nil for the terminal's default color.
type palette struct {
	colors [colorCount]color.Color
	fills  [fillCount]color.Color
}

// Theme converts lines to escape sequences. It is not safe for concurrent use.
type Theme struct {
	profile   colorprofile.Profile
	palette   palette
	sequences map[Style]sequencePair
}

type sequencePair struct{ start, end string }

// NewTheme returns the theme for a terminal with profile and background.
func NewTheme(profile colorprofile.Profile, background Background) *Theme {
	return &Theme{profile: profile, palette: selectPalette(profile, background), sequences: map[Style]sequencePair{}}
}

func selectPalette(profile colorprofile.Profile, background Background) palette {
	if profile <= colorprofile.ASCII {
		return palette{}
	}
	if profile == colorprofile.ANSI || background == BackgroundUnknown {
		// The user's own 16 colors suit their background.
		return palette{colors: [colorCount]color.Color{
			ColorAccent: lipgloss.Blue, ColorSuccess: lipgloss.Green, ColorFailure: lipgloss.Red,
			ColorWarning: lipgloss.Yellow, ColorCode: lipgloss.Cyan,
		}}
	}
	lightDark := lipgloss.LightDark(background == BackgroundDark)
	selectColor := func(light, dark string) color.Color { return lightDark(lipgloss.Color(light), lipgloss.Color(dark)) }
	// The nearest of 256 colors to a faint tint is gray, so fills name their index.
	selectFill := func(indexed, exact color.Color) color.Color { return lipgloss.Complete(profile)(nil, indexed, exact) }
	return palette{
		colors: [colorCount]color.Color{
			ColorMuted:   selectColor("#656d7b", "#8d96a8"),
			ColorBorder:  selectColor("#b4bac4", "#4a5263"),
			ColorAccent:  selectColor("#2457c5", "#7aa7ff"),
			ColorSuccess: selectColor("#17702f", "#74d08c"),
			ColorFailure: selectColor("#c01f2c", "#ff7f85"),
			ColorWarning: selectColor("#8f5c00", "#e8bb62"),
			ColorCode:    selectColor("#0b6b7a", "#72d2e0"),
		},
		fills: [fillCount]color.Color{
			FillPanel:   selectFill(selectColor("254", "236"), selectColor("#e9ecf2", "#282e3b")),
			FillAdded:   selectFill(selectColor("194", "22"), selectColor("#dcf7e1", "#173322")),
			FillRemoved: selectFill(selectColor("224", "52"), selectColor("#ffe4e4", "#401d22")),
		},
	}
}

// Render returns lines with escape sequences, separated by newlines.
func (t *Theme) Render(lines ...Line) string {
	var output strings.Builder
	for i, line := range lines {
		if i > 0 {
			output.WriteByte('\n')
		}
		for _, span := range line {
			sequences := t.getSequences(span.style)
			output.WriteString(sequences.start)
			output.WriteString(span.text)
			output.WriteString(sequences.end)
		}
	}
	return output.String()
}

// getSequences caches what Lip Gloss puts around text in style, because a frame has thousands of spans.
func (t *Theme) getSequences(style Style) sequencePair {
	sequences, isCached := t.sequences[style]
	if !isCached && t.profile > colorprofile.NoTTY {
		const placeholder = "@"
		sequences.start, sequences.end, _ = strings.Cut(t.convertStyle(style).Render(placeholder), placeholder)
		t.sequences[style] = sequences
	}
	return sequences
}

func (t *Theme) convertStyle(style Style) lipgloss.Style {
	converted := lipgloss.NewStyle().Bold(style.IsBold).Italic(style.IsItalic).Reverse(style.IsReversed)
	if foreground := t.palette.colors[style.Color]; foreground != nil {
		converted = converted.Foreground(t.profile.Convert(foreground))
	} else {
		converted = converted.Faint(style.Color == ColorMuted || style.Color == ColorBorder)
	}
	if background := t.palette.fills[style.Fill]; background != nil {
		converted = converted.Background(background)
	}
	return converted
}
