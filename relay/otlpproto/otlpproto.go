// Package otlpproto converts an OTLP trace export request from protobuf to OTLP's JSON encoding.
//
// It uses protowire, because the generated message types register themselves when any awv command starts,
// and because protojson writes IDs as base64 where OTLP requires hex.
package otlpproto

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// maxDepth limits the nesting of messages, which attribute values can make arbitrarily deep.
const maxDepth = 200

// ErrTooLarge is the error for a request whose JSON exceeds the size limit.
var ErrTooLarge = errors.New("the request is too large as JSON")

// ConvertToJSON converts an ExportTraceServiceRequest to at most maxSize bytes.
func ConvertToJSON(request []byte, maxSize int) ([]byte, error) {
	c := converter{maxSize: maxSize}
	err := c.writeMessage(typeRequest, request, 0)
	return c.output, err
}

type converter struct {
	output  []byte
	maxSize int
}

// writeMessage writes the fields in the order of the schema, because the items of a list need not be adjacent.
func (c *converter) writeMessage(messageType fieldType, data []byte, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("messages are nested over the limit of %d levels", maxDepth)
	}
	c.output = append(c.output, '{')
	start := len(c.output)
	for _, current := range schema[messageType] {
		if err := c.writeField(current, data, len(c.output) > start, depth); err != nil {
			return err
		}
	}
	c.output = append(c.output, '}')
	return nil
}

// writeField writes every occurrence of f in data, or only the last one if f is not a list.
func (c *converter) writeField(f field, data []byte, needsComma bool, depth int) error {
	key := `"` + f.name + `":`
	if needsComma {
		key = "," + key
	}
	start := len(c.output)
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return protowire.ParseError(size)
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		value := data[tagSize:size]
		data = data[size:]
		switch {
		case number != f.number:
			continue
		case wireType != f.valueType.wireType():
			return fmt.Errorf("field %s has wire type %d", f.name, wireType)
		case !f.isList:
			c.output = append(c.output[:start], key...)
		case len(c.output) == start:
			c.output = append(c.output, key+"["...)
		default:
			c.output = append(c.output, ',')
		}
		if err := c.writeValue(f.valueType, value, depth); err != nil {
			return err
		}
		if len(c.output) > c.maxSize {
			return ErrTooLarge
		}
	}
	if f.isList && len(c.output) > start {
		c.output = append(c.output, ']')
	}
	return nil
}

// writeValue writes value, which protowire has validated for the wire type of valueType.
func (c *converter) writeValue(valueType fieldType, value []byte, depth int) error {
	var number uint64
	switch valueType.wireType() {
	case protowire.VarintType:
		number, _ = protowire.ConsumeVarint(value)
	case protowire.Fixed64Type:
		number, _ = protowire.ConsumeFixed64(value)
	case protowire.Fixed32Type:
		flags, _ := protowire.ConsumeFixed32(value)
		number = uint64(flags)
	default:
		value, _ = protowire.ConsumeBytes(value)
	}
	switch valueType {
	case typeString:
		c.writeString(string(value))
	case typeBytes:
		c.writeString(base64.StdEncoding.EncodeToString(value))
	case typeID:
		c.writeString(hex.EncodeToString(value))
	case typeTime:
		c.writeString(strconv.FormatUint(number, 10))
	case typeInt:
		c.writeString(strconv.FormatInt(int64(number), 10))
	case typeEnum, typeFlags:
		c.output = strconv.AppendInt(c.output, int64(number), 10)
	case typeBool:
		c.output = strconv.AppendBool(c.output, number != 0)
	case typeDouble:
		c.writeDouble(math.Float64frombits(number))
	default:
		return c.writeMessage(valueType, value, depth+1)
	}
	return nil
}

// Write lets a JSON encoder append to the output.
func (c *converter) Write(data []byte) (int, error) {
	c.output = append(c.output, data...)
	return len(data), nil
}

func (c *converter) writeString(text string) {
	encoder := json.NewEncoder(c)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)              // Every string can be encoded, and Write cannot fail.
	c.output = c.output[:len(c.output)-1] // Encode appends a line break.
}

func (c *converter) writeDouble(number float64) {
	text := strconv.FormatFloat(number, 'g', -1, 64)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		c.writeString(text)
	} else {
		c.output = append(c.output, text...)
	}
}
