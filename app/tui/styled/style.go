package styled

// Color is the purpose of a text color. A [Theme] selects the color itself.
type Color uint8

// The colors.
const (
	ColorDefault Color = iota
	ColorMuted
	ColorBorder
	ColorAccent
	ColorSuccess
	ColorFailure
	ColorWarning
	ColorCode
	colorCount
)

// Fill is the purpose of a background color.
type Fill uint8

// The fills.
const (
	FillNone Fill = iota
	FillPanel
	FillAdded
	FillRemoved
	fillCount
)

// Style is the appearance of a span.
type Style struct {
	Color                        Color
	Fill                         Fill
	IsBold, IsItalic, IsReversed bool
}

// The common styles.
var (
	Plain   = Style{}
	Bold    = Style{IsBold: true}
	Muted   = Style{Color: ColorMuted}
	Border  = Style{Color: ColorBorder}
	Accent  = Style{Color: ColorAccent}
	Success = Style{Color: ColorSuccess}
	Failure = Style{Color: ColorFailure}
	Warning = Style{Color: ColorWarning}
	Code    = Style{Color: ColorCode}
	// Match is reversed, so that it is visible without colors.
	Match = Style{Color: ColorWarning, IsReversed: true}
)

// WithBold returns s in bold.
func (s Style) WithBold() Style {
	s.IsBold = true
	return s
}

// WithItalic returns s in italics.
func (s Style) WithItalic() Style {
	s.IsItalic = true
	return s
}
