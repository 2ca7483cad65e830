// Package safeurl decides which addresses from a model or a tool may become links.
package safeurl

import "net/url"

// Of returns a web or mail address in its escaped form, and "" for any other.
func Of(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil:
		return ""
	case u.Scheme == "mailto":
		return u.String()
	case u.Scheme != "https" && u.Scheme != "http" || u.Host == "":
		return ""
	case u.User != nil: // https://bank.example@attacker.example
		return ""
	}
	return u.String()
}
