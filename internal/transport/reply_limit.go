package transport

import (
	"context"
	"fmt"
)

type replyLimitKey struct{}

// WithReplyLimit lowers MaxReplyBytes for requests made with the returned context.
func WithReplyLimit(ctx context.Context, bytes int64) context.Context {
	return context.WithValue(ctx, replyLimitKey{}, bytes)
}

func replyLimit(ctx context.Context) (limit int64, exceeded error) {
	if limit, ok := ctx.Value(replyLimitKey{}).(int64); ok && limit < MaxReplyBytes {
		return limit, fmt.Errorf("%w: it is larger than the %d bytes expected at most", ErrRefused, limit)
	}
	return MaxReplyBytes, fmt.Errorf("%w: it is larger than %d MB", ErrRefused, MaxReplyBytes>>20)
}
