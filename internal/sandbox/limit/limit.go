// Package limit counts requests in fixed windows of time.
package limit

import (
	"math"
	"strconv"
	"sync"
	"time"
)

// Quota allows Max requests with one Key in each window.
type Quota struct {
	Key string
	Max int
}

// Limiter enforces quotas. A nil Limiter allows everything.
type Limiter struct {
	period time.Duration
	// lockout starts the window anew at the first refusal.
	lockout bool

	mu      sync.Mutex
	windows map[string]*window
}

type window struct {
	end     time.Time
	used    int
	refused bool
}

// New returns a limiter whose windows last period.
func New(period time.Duration) *Limiter {
	return &Limiter{period: period, windows: map[string]*window{}}
}

// NewLockout returns a limiter that refuses a key for a whole period once it goes over.
func NewLockout(period time.Duration) *Limiter {
	limiter := New(period)
	limiter.lockout = true
	return limiter
}

// Allow counts a request against all quotas, or, if any is used up, against none.
func (l *Limiter) Allow(now time.Time, quotas ...Quota) bool {
	if l == nil {
		return true
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, quota := range quotas {
		current := l.windows[quota.Key]
		if current == nil || !now.Before(current.end) {
			current = &window{end: now.Add(l.period)}
			l.windows[quota.Key] = current
		}
		if current.used >= quota.Max {
			if l.lockout && !current.refused {
				current.end, current.refused = now.Add(l.period), true
			}
			return false
		}
	}
	for _, quota := range quotas {
		l.windows[quota.Key].used++
	}
	return true
}

// RetryAfter is the header that goes with a refusal: one period, rounded up to seconds.
func (l *Limiter) RetryAfter() string { return strconv.Itoa(int(math.Ceil(l.period.Seconds()))) }
