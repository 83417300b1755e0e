package session_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/provider/session"
)

func TestDurations(t *testing.T) {
	for text, want := range map[string]string{
		"90m": "90m", "1h30m": "90m", "48h": "2d", " 7 Days ": "7d", "2w": "14d", "1.5h": "90m", "1500ms": "1500ms", "1 hour 5 secs": "3605s",
	} {
		parsed, err := session.ParseDuration(text)
		require.NoError(t, err, text)
		require.Equal(t, want, session.FormatDuration(parsed), text)
	}
	for _, text := range []string{"", "7", "0d", "-1h", "1 month", "1y", "d", "7d!", "99999999d"} {
		_, err := session.ParseDuration(text)
		require.Error(t, err, text)
	}
}

func TestTimesNeedAZone(t *testing.T) {
	parsed, err := session.ParseTime("2024-01-31 10:30:00+01:00")
	require.NoError(t, err)
	require.Equal(t, time.Date(2024, 1, 31, 9, 30, 0, 0, time.UTC), parsed.UTC())
	_, err = session.ParseTime("2024-01-31T09:30:00")
	require.ErrorContains(t, err, "a zone")
}
