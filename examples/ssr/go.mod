module github.com/evestore/evestore/examples/ssr

go 1.26.0

require (
	github.com/chromedp/cdproto v0.160.1
	github.com/chromedp/chromedp v0.24.0
	github.com/evestore/evestore v0.0.0
	github.com/yuin/goldmark v1.8.7
)

require (
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/google/jsonschema-go v0.4.4 // indirect
	github.com/hashicorp/golang-lru/v2 v2.0.7 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace github.com/evestore/evestore => ../..
