package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"terraform-provider-lakehouse/internal/transport"
)

// lastLookTimeout bounds the look at a write that was interrupted, so that Ctrl-C still returns at once.
const lastLookTimeout = time.Second

// ErrOutcomeUnknown marks a write that may have been carried out, where the catalog would not say.
var ErrOutcomeUnknown = errors.New("the catalog could not be asked whether the change was made")

// write sends a request until its outcome is known. After a failure that may have
// landed, it looks before sending again; from then on even a refusal may mean success.
func (c *Client) write(ctx context.Context, send func(context.Context) error, landed func(context.Context) (bool, error)) error {
	c.pool.loads.stopSharing()
	uncertain := false
	for attempt := 0; ; attempt++ {
		watched, resent := transport.Watch(ctx)
		err := explain(send(watched))
		uncertain = uncertain || Uncertain(err) || resent()
		if err == nil || !uncertain {
			return err
		}
		lookCtx, cancel := LookContext(ctx)
		done, lookErr := landed(lookCtx)
		cancel()
		switch {
		case lookErr != nil:
			return fmt.Errorf("%w; %w: %v", err, ErrOutcomeUnknown, lookErr) //nolint:errorlint // the look's error must not pass for the write's
		case done:
			return nil
		case !Uncertain(err) || attempt+1 == transport.MaxAttempts:
			return err
		}
		if err := transport.Backoff(ctx, attempt, err.Error()); err != nil {
			return err
		}
	}
}

// LookContext is for finding out what became of a write: it briefly outlives an interrupted ctx.
func LookContext(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx.Err() == nil {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(context.WithoutCancel(ctx), lastLookTimeout)
}

// drop succeeds once load no longer finds the object. R2 refuses to drop a missing one with 403.
func (c *Client) drop(ctx context.Context, send func(context.Context) error, load func(context.Context) error) error {
	gone := func(ctx context.Context) (bool, error) {
		err := load(ctx)
		if errors.Is(err, ErrReplaced) {
			return true, nil
		}
		return absent(err)
	}
	err := c.write(ctx, send, gone)
	if errors.Is(err, ErrNotFound) || HasStatus(err, http.StatusForbidden) {
		if done, _ := gone(ctx); done {
			return nil
		}
	}
	return err
}

// rename moves an object, which load finds by name only if its UUID is the expected one.
func (c *Client) rename(ctx context.Context, from, to Ident, send func(context.Context) error, load func(context.Context, Ident) error) error {
	if err := to.check(); err != nil {
		return err
	}
	arrived := func(ctx context.Context) (bool, error) {
		err := load(ctx, to)
		if errors.Is(err, ErrNotFound) || errors.Is(err, ErrReplaced) {
			return false, nil
		}
		return err == nil, err
	}
	if err := load(ctx, from); err != nil {
		if done, _ := arrived(ctx); done {
			return nil
		}
		return err
	}
	err := c.write(ctx, send, arrived)
	// iceberg-go loads the object after renaming it, so even a plain refusal may follow a success.
	if err != nil && !errors.Is(err, ErrOutcomeUnknown) {
		switch done, lookErr := arrived(ctx); {
		case done:
			return nil
		case lookErr != nil:
			return fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
		}
	}
	return c.blameNamespace(ctx, to.Namespace, err)
}

func checkUUID(id Ident, found, expected string) error {
	if found != expected {
		return fmt.Errorf("%s: %w (UUID %s, not %s)", id, ErrReplaced, found, expected)
	}
	return nil
}

// maxConflicts ends a commit that a catalog refuses with 409 for a reason that reloading does not cure.
const maxConflicts = 50

// converge runs the commit protocol of tables and views. plan returns the request that
// the object still needs, or nil. On failure, the object is returned as last seen.
func converge[T any](ctx context.Context, c *Client, current T, plan func(T) (func() (T, error), error), reload func(context.Context) (T, error)) (T, error) {
	c.pool.loads.stopSharing()
	var failures, conflicts int
	send, err := plan(current)
	for send != nil {
		committed, sendErr := send()
		switch sendErr = explain(sendErr); {
		case sendErr == nil:
			if send, err = plan(committed); send != nil {
				err = ErrNotApplied
			}
			return committed, err
		case errors.Is(sendErr, ErrConflict):
			conflicts++
		case Uncertain(sendErr):
			failures++
		default:
			return current, sendErr
		}
		// Pausing before the reload keeps the next commit's view fresh. An interrupted pause still gets its look.
		interrupted := transport.Backoff(ctx, max(failures-1, min(conflicts/10, 2)), sendErr.Error())
		lookCtx, cancel := LookContext(ctx)
		reloaded, lookErr := reload(lookCtx)
		cancel()
		if lookErr != nil {
			return current, fmt.Errorf("%w; reloading then failed: %w", sendErr, lookErr)
		}
		current = reloaded
		send, err = plan(current)
		if send != nil && (interrupted != nil || failures == transport.MaxAttempts || conflicts == maxConflicts) {
			return current, sendErr
		}
	}
	return current, err
}
