// Package redacttest generates secrets for tests. They are concatenated at run time, so that secret scanners do
// not report the source.
package redacttest

import (
	"hash/fnv"
	"math/rand/v2"
	"strings"
)

// Planted is a Text that contains Secret.
type Planted struct {
	Name, Text, Secret string
}

// Random returns n letters and digits that depend only on seed.
func Random(seed string, n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(seed)) // A hash does not fail.
	random := rand.New(rand.NewPCG(hash.Sum64(), 0))
	text := []byte("q7Z")
	for len(text) < n {
		text = append(text, alphabet[random.IntN(len(alphabet))])
	}
	random.Shuffle(len(text), func(i, j int) { text[i], text[j] = text[j], text[i] })
	return string(text)
}

// PrivateKey returns the lines of a key, markers included.
func PrivateKey(seed string) []string {
	const marker = " RSA PRIVATE" + " KEY-----"
	return []string{
		"-----BEGIN" + marker, Random(seed+"1", 64), Random(seed+"2", 64), Random(seed+"3", 64), Random(seed+"4", 10) + "==",
		"-----END" + marker,
	}
}

// Secrets returns one of each kind. Different seeds give different secrets.
func Secrets(seed string) []Planted {
	var all []Planted
	add := func(name, before string, n int, after string) {
		secret := Random(seed+name, n)
		if name == "aws" {
			secret = strings.ToUpper(secret)
		}
		all = append(all, Planted{name, before + secret + after, secret})
	}
	add("anthropic", "sk-"+"ant-api03-", 60, "")
	add("openai", "sk-"+"proj-", 60, "")
	add("openai legacy", "sk"+"-", 48, "")
	add("github", "gh"+"p_", 36, "")
	add("github fine", "github"+"_pat_", 60, "")
	add("aws", "AK"+"IA", 16, "")
	add("aws secret", "aws_secret_access_key = ", 40, "")
	add("google", "AI"+"za", 35, "")
	add("slack", "xo"+"xb-1234567890-", 24, "")
	add("stripe", "sk"+"_live_", 24, "")
	add("npm", "np"+"m_", 36, "")
	add("jwt", "ey"+"JhbGciOiJIUzI1NiJ9.ey"+"JzdWIiOiIxIn0.", 43, "")
	add("bearer", "Authorization: Bearer ", 30, "")
	add("basic", `curl -H "Authorization: Basic `, 22, `=="`)
	add("cookie", "Cookie: theme=dark; sid=", 24, "")
	add("url", "postgres://app:", 12, "@db.example.com:5432/shop")
	add("environment", "DB_PASSWORD=", 10, "")
	add("json", `{"password": "`, 10, `"}`)
	add("yaml", "client_secret: ", 20, "")
	add("option", "deploy --token ", 20, " --now")
	add("telegram", "123456789:"+"AA", 33, "")
	add("signature", "X-Amz-Signature: ", 64, "")
	add("setting", "aws configure set aws_secret_access_key ", 40, "")
	add("sql", "CREATE USER app IDENTIFIED BY '", 10, "';")
	add("setter", `source.setPassword("`, 10, `")`)
	add("pair", "get(url, auth=('app', '", 10, "'))")
	add("table", "| password | ", 10, " |")
	add("email", "", 10, "@example.com")
	add("home", "/home/", 8, "/shop/main.go")
	add("windows home", `C:\Users\`, 8, `\shop`)
	key := PrivateKey(seed)
	return append(all, Planted{"private key", strings.Join(key, "\n"), key[1]})
}
