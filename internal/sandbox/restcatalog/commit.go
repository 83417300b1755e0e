package restcatalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/apache/iceberg-go/table"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

// change is one table's part of a commit.
type change struct {
	Identifier   store.Identifier   `json:"identifier"`
	Requirements table.Requirements `json:"requirements"`
	Updates      []update           `json:"updates"`
}

// update is a metadata update, with the fields that iceberg-go keeps private and R2's rules need.
type update struct {
	apply table.Update
	peek  struct {
		Set           map[string]string `json:"updates"`
		Removals      []string          `json:"removals"`
		FormatVersion int               `json:"format-version"`
	}
}

func (u *update) UnmarshalJSON(text []byte) error {
	var one table.Updates
	if err := json.Unmarshal(slices.Concat([]byte("["), text, []byte("]")), &one); err != nil {
		return err
	}
	u.apply = one[0]
	return json.Unmarshal(text, &u.peek)
}

func (c *call) commitTable() ([]byte, error) {
	var body change
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	body.Identifier = c.pathIdentifier(store.Table)
	relation, err := c.commit(body)
	if err != nil {
		return nil, err
	}
	return withMetadata(access{MetadataLocation: relation.MetadataLocation}, c.contents.Metadata(relation))
}

func (c *call) commitTransaction() ([]byte, error) {
	var body struct {
		Changes []change `json:"table-changes"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	for _, change := range body.Changes {
		if _, err := c.commit(change); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func conflict(err error) error {
	return refuse(http.StatusConflict, "CatalogCommitConflicts", "%v", err)
}

func (c *call) commit(change change) (*store.Relation, error) {
	relation, err := c.relation(store.Table, change.Identifier, http.StatusNotFound)
	if err != nil {
		if slices.ContainsFunc(change.Requirements, func(r table.Requirement) bool { return r.GetType() == "assert-create" }) {
			return c.commitStaged(change)
		}
		return nil, err
	}
	base, err := c.tableMetadata(relation)
	if err != nil {
		return nil, err
	}
	for _, requirement := range change.Requirements {
		if err := requirement.Validate(base); err != nil {
			return nil, conflict(err)
		}
	}
	builder, err := table.MetadataBuilderFromBase(base, relation.MetadataLocation)
	if err != nil {
		return nil, err
	}
	next, err := build(builder, change.Updates)
	if err != nil {
		return nil, err
	}
	if !builder.HasChanges() {
		return relation, nil
	}
	if next.Location() != base.Location() || next.TableUUID() != base.TableUUID() {
		return nil, badRequest("A table's location and UUID cannot be changed")
	}
	if err := cmp.Or(checkDefinition(next), checkEvolution(base, next)); err != nil {
		return nil, badRequest("%v", err)
	}
	if next.Properties().GetBool(deleteAfterCommitKey, true) {
		c.deleteUnloggedFiles(base, next)
	}
	return relation, c.saveTable(relation, next)
}

// commitStaged creates the table that a staged create described.
func (c *call) commitStaged(change change) (*store.Relation, error) {
	version := table.DefaultFormatVersion
	for _, update := range change.Updates {
		version = cmp.Or(update.peek.FormatVersion, version)
	}
	builder, err := table.NewMetadataBuilder(version)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	metadata, err := build(builder, change.Updates)
	if err != nil {
		return nil, err
	}
	if err := checkDefinition(metadata); err != nil {
		return nil, badRequest("%v", err)
	}
	relation, err := c.newRelation(store.Table, change.Identifier, metadata.TableUUID(), metadata.Location())
	if err := cmp.Or(err, c.checkLocation(metadata.Location())); err != nil {
		return nil, err
	}
	return relation, c.saveTable(relation, metadata)
}

func build(builder *table.MetadataBuilder, updates []update) (table.Metadata, error) {
	for _, update := range updates {
		if action := update.apply.Action(); action == table.UpdateAddEncryptionKey || action == table.UpdateRemoveEncryptionKey {
			return nil, refuse(http.StatusNotImplemented, "NotImplemented", "Encryption keys are not supported")
		}
		if err := checkProperties(slices.AppendSeq(update.peek.Removals, maps.Keys(update.peek.Set)), update.peek.Set); err != nil {
			return nil, err
		}
		if err := update.apply.Apply(builder); err != nil {
			if update.apply.Action() == table.UpdateAddSnapshot {
				return nil, conflict(err) // A writer on another branch took the sequence number.
			}
			return nil, badRequest("%s: %v", update.apply.Action(), err)
		}
	}
	metadata, err := builder.Build()
	if err != nil {
		return nil, badRequest("%v", err)
	}
	return metadata, nil
}

func (c *call) deleteUnloggedFiles(base, next table.Metadata) {
	logged := map[string]bool{}
	for entry := range next.PreviousFiles() {
		logged[entry.MetadataFile] = true
	}
	for entry := range base.PreviousFiles() {
		if !logged[entry.MetadataFile] {
			c.tx.DeleteObject(c.catalog.Bucket, c.key(entry.MetadataFile))
		}
	}
}
