package lookup

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"

	"terraform-provider-lakehouse/internal/inspect"
)

type manifestList struct {
	all   []*inspect.Manifest
	limit int
}

// NewManifests is lakehouse_manifests.
func NewManifests() datasource.DataSource {
	return snapshotSource(source[manifestList]{
		name:        "manifests",
		description: "The manifests of a snapshot. It reads the manifest list only, in one request." + needsStorage,
		arguments:   arguments{"limit": limitArgument("manifests")},
		outputs: outputs[manifestList]{
			"total": number("How many manifests the snapshot has, whatever the limit.", func(l manifestList) int { return len(l.all) }),
			"manifests": objectList("The manifests, in the order of the manifest list.", manifestOutputs(), func(l manifestList) []*inspect.Manifest {
				return l.all[:min(len(l.all), l.limit)]
			}),
		},
	}, func(ctx context.Context, r *request, reader *inspect.Reader) (manifestList, error) {
		all, err := reader.Manifests(ctx)
		if err != nil {
			return manifestList{}, err
		}
		return manifestList{all, r.limit(ctx)}, r.checkUnlimited(ctx, int64(len(all)), "manifests")
	})
}

func manifestOutputs() outputs[*inspect.Manifest] {
	manifest := outputs[*inspect.Manifest]{
		"path":   text("The manifest's location.", func(m *inspect.Manifest) string { return strings.ToValidUTF8(m.Path, "\uFFFD") }),
		"length": number("Its size in bytes.", func(m *inspect.Manifest) int64 { return m.Length }),
		"content": text("`data` or `deletes`.", func(m *inspect.Manifest) string {
			if m.Deletes {
				return "deletes"
			}
			return "data"
		}),
		"spec_id":             number("The partition spec that its files were written with.", func(m *inspect.Manifest) int { return m.SpecID }),
		"added_snapshot_id":   text("The snapshot that added it.", func(m *inspect.Manifest) *string { return formatID(m.AddedSnapshotID) }),
		"sequence_number":     number("That snapshot's sequence number; 0 in format 1.", func(m *inspect.Manifest) int64 { return m.SequenceNumber }),
		"min_sequence_number": number("The lowest sequence number of its live files.", func(m *inspect.Manifest) int64 { return m.MinSequenceNumber }),
		"partition_bounds": objectMap("The range of each partition field, by name.", outputs[inspect.PartitionBounds]{
			"lower":         text("The lowest value; null if all are null or NaN.", func(b inspect.PartitionBounds) *string { return b.Lower }),
			"upper":         text("The highest value; null if all are null or NaN.", func(b inspect.PartitionBounds) *string { return b.Upper }),
			"contains_null": flag("Whether a file has a null value.", func(b inspect.PartitionBounds) bool { return b.ContainsNull }),
			"contains_nan":  flag("Whether a file has a NaN value; null if the writer did not say.", func(b inspect.PartitionBounds) *bool { return b.ContainsNaN }),
		}, (*inspect.Manifest).PartitionBounds),
	}
	for status, word := range map[int]string{inspect.Added: "added", inspect.Existing: "existing", inspect.Deleted: "deleted"} {
		const unknown = " Null if a format 1 writer did not say."
		manifest[word+"_files"] = optionalNumber("The files that it lists as "+word+"."+unknown, func(m *inspect.Manifest) *int64 { return m.Files[status] })
		manifest[word+"_records"] = optionalNumber("The rows in the files that it lists as "+word+"."+unknown, func(m *inspect.Manifest) *int64 { return m.Rows[status] })
	}
	return manifest
}
