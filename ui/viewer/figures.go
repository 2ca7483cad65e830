package viewer

import (
	"strconv"
	"strings"
	"time"

	"github.com/evestore/evestore/event"
	"github.com/evestore/evestore/internal/display"
)

// abbreviate keeps a count to about four characters.
func abbreviate(count int64) string {
	switch {
	case count < 10_000:
		return strconv.FormatInt(count, 10)
	case count < 999_500:
		return strconv.FormatFloat(float64(count)/1e3, 'f', 0, 64) + "k"
	}
	return strconv.FormatFloat(float64(count)/1e6, 'f', 1, 64) + "M"
}

func cost(usage event.Usage) string {
	if !usage.CostUSD.Valid {
		return ""
	}
	return display.Cost(usage.CostUSD.Value)
}

var zeroUnits = strings.NewReplacer("h0m0s", "h", "m0s", "m")

func tickLabel(d time.Duration) string { return zeroUnits.Replace(d.String()) }
