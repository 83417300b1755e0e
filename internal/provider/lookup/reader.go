package lookup

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/inspect"
)

// maxUnlimitedRows keeps a list that nobody bounded from bloating the state.
const maxUnlimitedRows = 10_000

const needsStorage = " It needs read access to the table's storage: the credentials that the catalog vends, or the provider's `s3` argument."

// reader opens the snapshot that the arguments select.
func (r *request) reader(ctx context.Context) (*inspect.Reader, error) {
	loaded, err := r.table(ctx, "table")
	if err != nil {
		return nil, err
	}
	return r.session.Reader(loaded, r.selector(ctx))
}

// ofSnapshot is a result together with the id of the snapshot that it is about.
type ofSnapshot[T any] struct {
	snapshotID *string
	result     T
}

// snapshotSource completes a data source that reads the selected snapshot: it adds the selectors, and reports the snapshot's id.
func snapshotSource[T any](s source[T], read func(context.Context, *request, *inspect.Reader) (T, error)) *source[ofSnapshot[T]] {
	all := selectedID(func(of ofSnapshot[T]) *string { return of.snapshotID })
	for name, out := range s.outputs {
		all[name] = from(out, func(of ofSnapshot[T]) T { return of.result })
	}
	return &source[ofSnapshot[T]]{
		name: s.name, description: s.description, arguments: merged(snapshotArguments(), s.arguments), outputs: all, validate: s.validate,
		read: func(ctx context.Context, r *request) (ofSnapshot[T], error) {
			reader, err := r.reader(ctx)
			if err != nil {
				return ofSnapshot[T]{}, err
			}
			result, err := read(ctx, r, reader)
			return ofSnapshot[T]{idOf(reader.Snapshot), result}, err
		},
	}
}

func limitArgument(rows string) schema.Attribute {
	return optionalCount(fmt.Sprintf("The most %s to list; 0 gives the totals alone. Left out, more than %d is an error, never a silent cut.", rows, maxUnlimitedRows))
}

func (r *request) limit(ctx context.Context) int {
	return int(*cmp.Or(r.number(ctx, "limit"), new(int64(maxUnlimitedRows))))
}

func (r *request) checkUnlimited(ctx context.Context, total int64, rows string) error {
	if total <= maxUnlimitedRows || r.number(ctx, "limit") != nil {
		return nil
	}
	return fmt.Errorf("%d %s match, which is more than the %d that are listed without a limit. Say how many you want; for the totals alone:\n\n  limit = 0", total, rows, maxUnlimitedRows)
}

var partitionArgument = schema.MapAttribute{
	Optional: true, ElementType: types.StringType,
	MarkdownDescription: "Keeps the files with these partition values, by partition field name, such as `{ ordered_at_day = \"2024-01-31\" }`. " +
		"`null` matches the null partition. Files of a spec without such a field are left out, with a warning.",
}

// list runs a listing of files or partitions under the `partition` and `limit` arguments.
func list[Row any](ctx context.Context, r *request, rows string, run func(inspect.Query) (*inspect.Listing[Row], error)) (*inspect.Listing[Row], error) {
	listing, err := run(inspect.Query{Partition: r.textMap(ctx, "partition"), Limit: r.limit(ctx)})
	if err != nil {
		return nil, err
	}
	if len(listing.UncoveredSpecs) > 0 {
		r.diags.AddWarning("The partition filter leaves out files of "+r.subject, fmt.Sprintf(
			"The partition specs %v have live files, but not every field of the filter. Those files are not counted, though they may hold rows of this partition.", listing.UncoveredSpecs))
	}
	return listing, r.checkUnlimited(ctx, listing.Total, rows)
}
