package redact

import "strings"

// vendors have keys without a prefix, which are recognizable only by the vendor's name before them.
const vendors = "adafruit,adobe,airtable,algolia,alibaba,artifactory,asana,atlassian,beamer,bintray,bitbucket," +
	"bittrex,cloudflare,codecov,cohere,coinbase,confluence,confluent,contentful,contribsys,datadog,discord,dnkey," +
	"droneci,dropbox,etsy,facebook,fastly,finicity,finnhub,flickr,freshbooks,gitter,gocardless,heroku,hubspot," +
	"intercom,jfrog,jira,kraken,kucoin,launchdarkly,linear,linkedin,linked_in,linked-in,lob,looker,mailchimp," +
	"mailgun,mapbox,mattermost,meraki,messagebird,message_bird,message-bird,netlify,newrelic,new_relic,new-relic," +
	"newyorktimes,new-york-times,co_api_key,nytimes,okta,plaid,privateai,private_ai,private-ai,rapidapi,sendbird," +
	"sentry,snyk,sonar,sourcegraph,squarespace,sumo,telegr,travis,twilio,twitch,twitter,xray,yandex,zendesk"

func buildVendorRules() []rule { return newRules(vendors, (*scanner).matchVendorKey) }

// matchVendorKey finds an opaque value that is assigned to a name with a vendor's name at index.
func (s *scanner) matchVendorKey(index int) {
	const maxNameSize, minKeySize = 48, 14
	const versionWords wordList = " sha hash commit release version ref "
	if index < s.valueEnd || inClass(s.byteAt(index-1), lower) && inClass(s.text[index], lower) {
		return
	}
	nameEnd := skipClassUpTo(s.text, index, base64URL|dot, maxNameSize)
	valueStart, kind := s.parseSeparator(nameEnd)
	if kind == noSeparator || versionWords.hasSubstringOf(s.text[index:nameEnd]) {
		return
	}
	start, end, _ := s.findValue(valueStart)
	value := s.text[start:end]
	isCode := strings.ContainsAny(value, " ([{<$") || strings.Contains(value, "://") ||
		isExpression(value) && len(value) < 2*minHexToken
	if len(value) >= minKeySize && !isCode && isOpaque(value) && measureLongestRun(value, alnum) >= 8 {
		s.addValue(Credential, start, end)
	}
}
