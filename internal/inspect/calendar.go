package inspect

import (
	"fmt"
	"time"
)

// calendar converts between a time type's or time transform's stored number and its text.
type calendar struct {
	layout   string
	toTime   func(int64) time.Time
	fromTime func(time.Time) int64
	// perDay scales a bound that was written while the column was still a date.
	perDay int64
}

const (
	secondsPerHour = 60 * 60
	secondsPerDay  = 24 * secondsPerHour
	localLayout    = "2006-01-02T15:04:05.999999999"
)

// calendars is keyed by the name of a type or transform.
var calendars = map[string]*calendar{
	"year": {
		layout:   "2006",
		toTime:   func(n int64) time.Time { return time.Date(1970+int(n), 1, 1, 0, 0, 0, 0, time.UTC) },
		fromTime: func(t time.Time) int64 { return int64(t.Year() - 1970) },
	},
	"month": {
		layout:   "2006-01",
		toTime:   func(n int64) time.Time { return time.Date(1970, time.Month(1+n), 1, 0, 0, 0, 0, time.UTC) },
		fromTime: func(t time.Time) int64 { return int64(t.Year()-1970)*12 + int64(t.Month()-1) },
	},
	"date": counting(secondsPerDay, time.DateOnly),
	"hour": counting(secondsPerHour, "2006-01-02-15"),
	"time": {
		layout:   "15:04:05.999999",
		toTime:   func(n int64) time.Time { return time.UnixMicro(n).UTC().AddDate(-1970, 0, 0) },
		fromTime: func(t time.Time) int64 { return t.AddDate(1970, 0, 0).UnixMicro() },
	},
	"timestamp":      microseconds(localLayout),
	"timestamptz":    microseconds(time.RFC3339Nano),
	"timestamp_ns":   nanoseconds(localLayout),
	"timestamptz_ns": nanoseconds(time.RFC3339Nano),
}

func counting(seconds int64, layout string) *calendar {
	return &calendar{
		layout:   layout,
		toTime:   func(n int64) time.Time { return time.Unix(n*seconds, 0) },
		fromTime: func(t time.Time) int64 { return t.Unix() / seconds },
	}
}

func microseconds(layout string) *calendar {
	return &calendar{layout, time.UnixMicro, time.Time.UnixMicro, secondsPerDay * 1e6}
}

func nanoseconds(layout string) *calendar {
	return &calendar{layout, func(n int64) time.Time { return time.Unix(0, n) }, time.Time.UnixNano, secondsPerDay * 1e9}
}

func (c *calendar) format(n int64) string {
	return c.toTime(n).UTC().Format(c.layout)
}

func (c *calendar) parse(text string) (int64, error) {
	t, err := time.Parse(c.layout, text)
	if err != nil || !c.toTime(c.fromTime(t)).Equal(t) {
		return 0, fmt.Errorf("it must look like %q", time.Date(2024, 1, 31, 9, 30, 0, 0, time.UTC).Format(c.layout))
	}
	return c.fromTime(t), nil
}
