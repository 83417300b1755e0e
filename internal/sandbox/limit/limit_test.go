package limit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"terraform-provider-lakehouse/internal/sandbox/limit"
)

func TestWindows(t *testing.T) {
	t.Parallel()
	allowedAt := func(limiter *limit.Limiter) (allowed []int64) {
		for _, second := range []int64{0, 1, 50, 59, 60, 109, 110} {
			if limiter.Allow(time.Unix(second, 0), limit.Quota{Key: "a", Max: 2}) {
				allowed = append(allowed, second)
			}
		}
		return allowed
	}
	assert.Equal(t, []int64{0, 1, 60, 109}, allowedAt(limit.New(time.Minute)))
	assert.Equal(t, []int64{0, 1, 110}, allowedAt(limit.NewLockout(time.Minute)))
	assert.Len(t, allowedAt(nil), 7)
}
