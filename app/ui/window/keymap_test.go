package window

import "testing"

func TestKeymap_Press(t *testing.T) {
	tests := []struct {
		name                          string
		isRunShown, isOverrideEnabled bool
		expected                      string
	}{
		{"a later binding takes precedence", true, true, "override"},
		{"a disabled binding is skipped", true, false, "general"},
		{"a binding without a condition needs the run screen", false, false, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			actual := ""
			keymap := NewKeymap(func() bool { return test.isRunShown })
			keymap.Add(
				Key{Names: []string{"w"}, Do: func(string) { actual = "general" }},
				Key{
					Names: []string{"w"},
					When:  func() bool { return test.isOverrideEnabled },
					Do:    func(string) { actual = "override" },
				},
			)
			isBound := keymap.Press("w")
			if actual != test.expected || isBound != (test.expected != "") {
				t.Errorf("Press ran %q and returned %t, expected %q", actual, isBound, test.expected)
			}
		})
	}
}

func TestNewKeyPair_PassesDirection(t *testing.T) {
	actual := 0
	keymap := NewKeymap(func() bool { return true })
	keymap.Add(NewKeyPair("k", "j", "", "", func(direction int) { actual = direction }))
	for name, expected := range map[string]int{"k": -1, "j": 1} {
		keymap.Press(name)
		if actual != expected {
			t.Errorf("key %q gave direction %d, expected %d", name, actual, expected)
		}
	}
}
