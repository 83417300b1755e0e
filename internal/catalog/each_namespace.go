package catalog

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
)

const parallelListings = 16

// ListEach joins the listings of namespaces in their order, making several at a time. It skips those that CheckNamespace refuses.
func ListEach[T any](ctx context.Context, namespaces [][]string, list func(context.Context, []string) ([]T, error)) ([]T, error) {
	listings := make([][]T, len(namespaces))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelListings)
	for i, namespace := range namespaces {
		if CheckNamespace(namespace) == nil {
			group.Go(func() (err error) {
				listings[i], err = list(ctx, namespace)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(listings...), nil
}
