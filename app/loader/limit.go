package loader

import "errors"

// Tiny identical records compress by a factor of 1,000, and each one costs memory. Real records
// differ in their timestamps and IDs, so each takes many bytes even when compressed.
const (
	baseRecordLimit        = 250_000
	maxDecompressedRecords = 2_000_000
)

var errTooManyRecords = errors.New(
	"it contains more records than the limit (2 million, or 250,000 more than it has bytes): extract it first")

// DecompressionLimit counts the bytes read from one compressed file and the records that they produced.
type DecompressionLimit struct{ CompressedBytes, RecordCount int64 }

// Check returns an error if RecordCount exceeds the limit for CompressedBytes.
func (l DecompressionLimit) Check() error {
	if l.RecordCount > min(baseRecordLimit+l.CompressedBytes, maxDecompressedRecords) {
		return errTooManyRecords
	}
	return nil
}
