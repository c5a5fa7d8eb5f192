package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCollectThirdPartyLicences_IncludesPriceData(t *testing.T) {
	t.Chdir("../../..")
	expected, err := os.ReadFile("app/price/LICENSE.genai-prices")
	if err != nil {
		t.Fatal(err)
	}
	notices, err := collectThirdPartyLicences()
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Contains(notices, expected) {
		t.Error("the notices do not contain the licence of genai-prices")
	}
}
