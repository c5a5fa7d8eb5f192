package plot

import (
	"slices"
	"strings"
	"testing"
)

func TestTicks_AreRoundAndCoverTheHighestColumn(t *testing.T) {
	for _, test := range []struct {
		unit     Unit
		value    float64
		expected string
	}{
		{Tokens, 171_000, "0 50k 100k 150k 200k"},
		{Tokens, 200_001, "0 100k 200k 300k"},
		{Tokens, 0, "0 1"},
		{Dollars, 41.2, "$0 $20 $40 $60"},
		{Dollars, 0.35, "$0 $0.10 $0.20 $0.30 $0.40"},
		{Dollars, 0.004, "$0 $0.01"},
	} {
		half := Series{Values: []float64{test.value / 2}}
		data := Data{Unit: test.unit, Series: []Series{half, half}}
		var labels []string
		for _, tick := range data.Ticks() {
			labels = append(labels, test.unit.FormatTick(tick))
		}
		if actual := strings.Join(labels, " "); actual != test.expected {
			t.Errorf("ticks for %v = %q, expected %q", test.value, actual, test.expected)
		}
	}
}

func TestFormatPaths_StacksSeries(t *testing.T) {
	data := Data{Series: []Series{{Values: []float64{1, 1, 0}}, {Values: []float64{1, 3, 0}}}}
	expected := []string{"M0 1000H0V750H2V1000H3V1000z", "M0 1000H0V500H1V0H2V1000H3V1000z"}
	if actual := data.FormatPaths(4); !slices.Equal(actual, expected) {
		t.Errorf("steps = %q, expected %q", actual, expected)
	}
	data.HasGaps = true
	if actual := data.FormatPaths(4)[1]; actual != "M0.1 1000v-500h.8v500zM1.1 1000v-1000h.8v1000z" {
		t.Errorf("bars = %q, expected heights 500 and 1000 and no third bar", actual)
	}
}

func TestFindColumn_ClampsPosition(t *testing.T) {
	data := Data{Series: []Series{{Values: make([]float64, 4)}}}
	for position, expected := range map[float64]int{-1: 0, 0.3: 1, 1: 3, 2: 3} {
		if actual := data.FindColumn(position); actual != expected {
			t.Errorf("FindColumn(%v) = %d, expected %d", position, actual, expected)
		}
	}
}
