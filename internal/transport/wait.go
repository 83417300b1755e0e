package transport

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const (
	firstBackoff = 100 * time.Millisecond
	maxBackoff   = 10 * time.Second
)

// Wait pauses and logs why. It returns at once when the context ends.
func Wait(ctx context.Context, pause time.Duration, reason string) error {
	if pause <= 0 {
		return nil
	}
	tflog.Info(ctx, fmt.Sprintf("Waiting %s: %s", pause.Round(time.Millisecond), reason))
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w while waiting: %s", ctx.Err(), reason)
	}
}

// Backoff waits before another try; attempt counts from 0.
func Backoff(ctx context.Context, attempt int, reason string) error {
	return Wait(ctx, backoff(attempt), reason)
}

// backoff triples with each attempt. Jitter keeps parallel resources from returning together.
func backoff(attempt int) time.Duration {
	pause := firstBackoff
	for ; attempt > 0 && pause < maxBackoff; attempt-- {
		pause *= 3
	}
	pause = min(pause, maxBackoff)
	return pause*3/4 + rand.N(pause/2)
}

func retryAfter(resp *http.Response) time.Duration {
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	return 0
}
