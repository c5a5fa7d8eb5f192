package codec_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentic-workflow-viewer/awv/app/codec"
)

type sample struct {
	Signed      int64
	Unsigned    uint64
	Number      float64
	First, Last bool
	Data        []byte
	Names       []string
}

func (s *sample) code(c *codec.Codec) {
	codec.Int(c, &s.Signed)
	codec.Int(c, &s.Unsigned)
	codec.Float(c, &s.Number)
	codec.Flags(c, &s.First, &s.Last)
	codec.Bytes(c, &s.Data)
	codec.Slice(c, &s.Names, codec.String)
}

var extremeSample = sample{math.MinInt64, math.MaxUint64, -0.1, false, true, []byte{0, 255}, []string{"é", ""}}

func TestDecode_InvertsEncode(t *testing.T) {
	for _, expected := range []sample{{}, extremeSample} {
		var actual sample
		if err := codec.Decode(codec.Encode(expected.code), actual.code); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("sample differs (-expected +actual):\n%s", diff)
		}
	}
}

func TestDecode_RejectsWrongLength(t *testing.T) {
	data := codec.Encode(extremeSample.code)
	hugeLength := math.MaxInt
	inputs := [][]byte{
		append(slices.Clone(data), 0),
		append(make([]byte, 5), codec.Encode(func(c *codec.Codec) { codec.Int(c, &hugeLength) })...),
	}
	for length := range data {
		inputs = append(inputs, data[:length])
	}
	for _, input := range inputs {
		if err := codec.Decode(input, new(sample).code); !errors.Is(err, codec.ErrMalformed) {
			t.Errorf("error for % x = %v, expected %v", input, err, codec.ErrMalformed)
		}
	}
}
