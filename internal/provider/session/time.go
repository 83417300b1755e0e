package session

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

const day = 24 * time.Hour

var (
	durationPart  = regexp.MustCompile(`^(\d+(?:\.\d+)?)\s*([a-z]+)\s*`)
	durationUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
	errDuration = errors.New(`a duration is a positive number and a unit (s, m, h, d or w), such as "90m", "36h" or "7d"`)
)

// ParseDuration reads a positive duration such as "90m", "1h30m", "7d" or "7 days".
func ParseDuration(text string) (time.Duration, error) {
	var total float64
	for rest := strings.ToLower(strings.TrimSpace(text)); rest != ""; {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil {
			return 0, errDuration
		}
		unit, ok := durationUnits[part[2]]
		if !ok {
			unit, ok = durationUnits[strings.TrimSuffix(part[2], "s")]
		}
		count, err := strconv.ParseFloat(part[1], 64)
		if !ok || err != nil {
			return 0, errDuration
		}
		total, rest = total+count*float64(unit/time.Millisecond), rest[len(part[0]):]
	}
	if total < 1 {
		return 0, errDuration
	}
	if total >= math.MaxInt64/float64(time.Millisecond) {
		return 0, errors.New("a duration can be at most 290 years")
	}
	return time.Duration(math.Round(total)) * time.Millisecond, nil
}

// FormatDuration prints a duration in the largest unit that it is a whole number of.
func FormatDuration(d time.Duration) string {
	for _, unit := range []string{"d", "h", "m", "s"} {
		if d%durationUnits[unit] == 0 {
			return fmt.Sprint(int64(d/durationUnits[unit]), unit)
		}
	}
	return fmt.Sprint(d.Milliseconds(), "ms")
}

// KeepDuration returns the live duration, in the state's spelling if that means the same.
func KeepDuration(state types.String, live time.Duration) types.String {
	if spelt, err := ParseDuration(state.ValueString()); err == nil && spelt == live {
		return state
	}
	return types.StringValue(FormatDuration(live))
}

// ParseTime reads an RFC 3339 time, which must have its zone.
func ParseTime(text string) (time.Time, error) {
	parsed, err := time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1))
	if err != nil {
		return time.Time{}, errors.New(`a time needs a date, a time of day and a zone, as in "2030-01-31T09:30:00Z" (RFC 3339)`)
	}
	return parsed, nil
}
