package redact

import "strings"

// tokenShape is the format of a provider's tokens: a fixed prefix and a body.
type tokenShape struct {
	kind Kind
	// prefixes is separated by spaces.
	prefixes string
	body     charClass
	// minBodySize is well below the real size, for truncated tokens.
	minBodySize int
	flags       shapeFlags
}

type shapeFlags uint8

const (
	// ambiguous is for a prefix that ordinary names have too: a body of words is then no token.
	ambiguous shapeFlags = 1 << iota
	anyCase
	// infix is for a prefix that follows a variable part of the token.
	infix
)

const (
	apiKey Kind = "API key"
	awsKey Kind = "AWS key"
)

func listTokenShapes() []tokenShape {
	const dotted, anyBase64 = base64URL | dot, base64Std | base64URL
	return []tokenShape{
		{"Anthropic key", "sk-ant-", base64URL, 12, 0},
		{"OpenAI key", "sk-proj- sk-svcacct- sk-admin-", base64URL, 12, 0},
		{apiKey, "sk- xai- pplx- tvly- pul- PMAK- ico- API- p8e- tk-us- EAAA fo1_", base64URL, 20, ambiguous},
		{apiKey, "gsk_ hf_ r8_ ntn_ nfp_ sbp_ dapi api_org_ pnu_ rdme_ AKCp cmVmd EZAK EZTK EAAM EAAC", alnum, 24, ambiguous},
		{apiKey, "LTAI sm_aat_ sm_pat_ sm_sat_", alnum, 16, 0},
		{apiKey, "dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ shppa_ lin_api_" +
			" lsv2_ dckr_pat_ sb_secret_ figd_ glsa_ tskey-", base64URL, 20, anyCase},
		{apiKey, "xkeysib- sq0atp- sq0csp- s-s4t2 sha256~ shippo_live_ shippo_test_ sgp_ hrku-", base64URL, 20, anyCase},
		{
			apiKey, "duffel_test_ duffel_live_ fio-u- pscale_tkn_ pscale_oauth_ pscale_pw_ dt0c01. dnkey- tfp_", dotted | equals,
			28, anyCase,
		},
		{apiKey, "FLWSECK_TEST- FLWPUBK_TEST- FLWSECK-", base64URL, 12, 0},
		{apiKey, "sntrys_ sntryu_ ATATT ops_eyJ fm1a_ fm1r_ fm2_ ZXlK", anyBase64, 32, ambiguous},
		{apiKey, "glc_ clojars_ eyjrijoi", anyBase64, 32, ambiguous | anyCase},
		{apiKey, "SG. hvs. hvb. dp.pt. pat. sat.", dotted | equals, 40, ambiguous},
		{apiKey, "v1.0-", base64URL, 64, ambiguous},
		{apiKey, ".atlasv1.", base64URL | equals, 40, infix},
		{apiKey, ".acc_ .acc-", anyBase64 | dot, 40, infix},
		{JWT, ".ey", anyBase64 | dot, 18, infix | ambiguous},
		{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", alnum, 12, 0},
		{"GitHub token", "github_pat_", wordChar, 20, 0},
		{"GitLab token", "glpat- glrt- gldt- glptt- glcbt- glffct- glft- glimt-" +
			" glagent- gloas- glsoat- GR1348941 _gitlab_session=", dotted, 12, 0},
		{awsKey, "AKIA ASIA ABIA ACCA", upper | digit, 16, 0},
		{awsKey, "A3T", upper | digit, 17, ambiguous},
		{awsKey, "ABSK bedrock-api-key-", base64Std, 24, ambiguous},
		{"Google key", "AIza GOCSPX-", base64URL, 20, 0},
		{"Google key", "ya29. 1//0", dotted, 20, 0},
		{"Slack token", "xoxa- xoxb- xoxc- xoxd- xoxe- xoxo- xoxp- xoxr- xoxs- xoxe. xapp-", dotted, 7, anyCase},
		{"Telegram token", ":AA", base64URL, 30, 0},
		{"webhook", "hooks.slack.com/services/ hooks.slack.com/triggers/ hooks.slack.com/workflows/" +
			" discord.com/api/webhooks/", anyBase64, 20, 0},
		{"webhook", ".webhook.office.com/webhookb2/", anyBase64, 20, infix},
		{"webhook", "/IncomingWebhook/", anyBase64, 32, infix},
		{"Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", alnum, 10, 0},
		{"npm token", "npm_", alnum, 20, ambiguous | anyCase},
		{"package token", "pypi-AgE rubygems_", base64URL, 32, ambiguous},
		{PrivateKey, "AGE-SECRET-KEY-1", upper | digit, 20, 0},
	}
}

func buildShapeRules() []rule {
	rules := []rule{
		{keyword: "eyJ", match: (*scanner).matchJWT},
		{keyword: "A3-", match: (*scanner).matchOnePasswordKey},
		{keyword: "pat", match: (*scanner).matchAirtableToken},
		{keyword: "_mmk", match: (*scanner).matchMaxMindKey},
	}
	for number := range 10 {
		rules = append(rules, rule{keyword: string(rune('0'+number)) + "Q~", match: (*scanner).matchAzureSecret})
	}
	for _, shape := range listTokenShapes() {
		for prefix := range strings.FieldsSeq(shape.prefixes) {
			match := func(s *scanner, index int) { s.matchShape(&shape, index, index+len(prefix)) }
			rules = append(rules, rule{keyword: prefix, ignoreCase: shape.flags&anyCase != 0, match: match})
		}
	}
	return rules
}

func (s *scanner) matchShape(shape *tokenShape, start, bodyStart int) {
	if s.isInLastSpan(start) {
		return
	}
	if shape.flags&infix != 0 {
		start = skipClassBackward(s.text, start, base64URL|dot, probeSize)
	}
	isAmbiguous := shape.flags&ambiguous != 0
	isInsideWord := inClass(s.byteAt(start-1), alnum)
	if isInsideWord && isAmbiguous {
		return
	}
	end := skipClassUpTo(s.text, bodyStart, shape.body, probeSize)
	body := strings.TrimRight(s.text[bodyStart:end], ".")
	isTruncated := end == s.truncatedAt && !isAmbiguous &&
		(len(body) >= 5 || len(body) == 4 && containsClass(body, digit|lower))
	switch {
	case len(body) < shape.minBodySize && !isTruncated:
	case isAmbiguous && !isMixedToken(body) && !isOpaque(body):
	case isInsideWord && !isMixedToken(body):
	default:
		end = skipClass(s.text, end, shape.body)
		s.addSpan(shape.kind, start, start+len(strings.TrimRight(s.text[start:end], ".")))
		if shape.kind == awsKey {
			s.matchAWSSecretAfter(end)
		}
	}
}

// matchAWSSecretAfter finds the secret access key, which has no prefix but usually follows its key ID.
func (s *scanner) matchAWSSecretAfter(index int) {
	const secretSize, maxDistance = 40, 160
	window := s.text[:min(len(s.text), index+maxDistance)]
	for ; index < len(window); index++ {
		end := skipClass(window, index, alnum|plus|slash)
		if end-index == secretSize && isMixedToken(window[index:end]) {
			s.addSpan(awsKey, index, end)
			return
		}
		index = end
	}
}

func (s *scanner) matchJWT(start int) {
	if inClass(s.byteAt(start-1), alnum) || start < s.jwtEnd {
		return
	}
	const minSize = 24
	s.jwtEnd = skipClass(s.text, start, base64URL|dot)
	value := strings.TrimRight(s.text[start:s.jwtEnd], ".")
	if len(value) >= minSize &&
		(strings.Count(value, ".") >= 2 || strings.Contains(value, ".eyJ") || s.jwtEnd == s.truncatedAt) {
		s.addSpan(JWT, start, start+len(value))
	}
}

func (s *scanner) matchOnePasswordKey(start int) {
	const minSize, maxSize, minDashCount = 39, 40, 5
	end := skipClassUpTo(s.text, start, upper|digit|dash, probeSize)
	if size := end - start; minSize <= size && size <= maxSize && strings.Count(s.text[start:end], "-") >= minDashCount {
		s.addSpan(apiKey, start, end)
	}
}

func (s *scanner) matchAirtableToken(start int) {
	const idSize, keySize = 17, 64
	if s.byteAt(start+idSize) != '.' || !consistsOf(s.text[start:start+idSize], alnum) {
		return
	}
	keyStart := start + idSize + 1
	if end := skipClassUpTo(s.text, keyStart, alnum, probeSize); end-keyStart == keySize && isHex(s.text[keyStart:end]) {
		s.addSpan(apiKey, start, end)
	}
}

func (s *scanner) matchMaxMindKey(suffixStart int) {
	const size = 36
	if start := skipClassBackward(s.text, suffixStart, wordChar, probeSize); suffixStart-start == size {
		s.addSpan(apiKey, start, suffixStart+len("_mmk"))
	}
}

// matchAzureSecret matches an Entra client secret, which has "Q~" after its first four characters.
func (s *scanner) matchAzureSecret(index int) {
	const headSize, minSize, maxSize = 3, 37, 40
	start, end := max(index-headSize, 0), index
	for end-start < maxSize && (inClass(s.byteAt(end), base64URL|dot) || s.byteAt(end) == '~') {
		end++
	}
	if end-start >= minSize && consistsOf(s.text[start:index], visible&^nonASCII) {
		s.addSpan(apiKey, start, end)
	}
}
