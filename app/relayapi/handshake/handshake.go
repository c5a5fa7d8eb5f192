// Package handshake lets a client verify a relay before it sends the token or any log content.
// The client sends a random challenge. The relay responds with a proof, "PORT:DIGEST", in which DIGEST is
// an HMAC of its listening port and the challenge, keyed by the token.
package handshake

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"strings"
)

// The request header that holds the challenge, and the response header that holds the proof.
const (
	ChallengeHeader = "Awv-Challenge"
	ProofHeader     = "Awv-Proof"
)

// ComputeProof returns the response to challenge of a relay that has token and listens on port.
func ComputeProof(token, challenge string, port int) string {
	prefix := strconv.Itoa(port) + ":"
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("awv relay proof:" + prefix + challenge))
	return prefix + hex.EncodeToString(mac.Sum(nil))
}

// ParsePort returns the port in proof, and whether proof has the format of a relay's response.
// A client without the token can check only that format.
func ParsePort(proof string) (port int, isWellFormed bool) {
	portText, digestText, _ := strings.Cut(proof, ":")
	port, portErr := strconv.Atoi(portText)
	digest, digestErr := hex.DecodeString(digestText)
	return port, portErr == nil && digestErr == nil && len(digest) == sha256.Size
}

// IsValid reports whether proof is the response to challenge of a relay that has token.
func IsValid(proof, token, challenge string) bool {
	port, isWellFormed := ParsePort(proof)
	return isWellFormed && hmac.Equal([]byte(proof), []byte(ComputeProof(token, challenge, port)))
}
