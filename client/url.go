package client

import (
	"errors"
	"maps"
	"net/url"
	"regexp"
	"strings"
)

// parseBase leaves the URL out of its errors, since it may hold credentials.
func parseBase(text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(text))
	if err != nil {
		return nil, errors.New("eve: the base URL is not a valid URL")
	}
	if base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("eve: the base URL must begin with http:// or https:// and name a host")
	}
	base.Fragment = ""
	return base, nil
}

var (
	versioned = regexp.MustCompile(`^/eve(/[a-z0-9][a-z0-9_-]*)?/v1$`)
	named     = regexp.MustCompile(`^/eve/[a-z0-9][a-z0-9_-]*$`)
)

func routePrefix(path string) string {
	switch {
	case versioned.MatchString(path):
		return path
	case named.MatchString(path):
		return path + "/v1"
	}
	return path + "/eve/v1"
}

func (c *Client) url(route []string, query url.Values) string {
	u := c.base
	for _, segment := range route {
		u.Path += "/" + segment
		u.RawPath += "/" + escapeSegment(segment)
	}
	if len(query) > 0 {
		merged := c.base.Query()
		maps.Copy(merged, query)
		u.RawQuery = merged.Encode()
	}
	return u.String()
}

// escapeSegment keeps an id to one path segment.
func escapeSegment(id string) string {
	if strings.Trim(id, ".") == "" {
		return strings.Repeat("%2E", len(id))
	}
	return strings.ReplaceAll(url.QueryEscape(id), "+", "%20")
}
