package restcatalog

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

const deleteAfterCommitKey = "write.metadata.delete-after-commit.enabled"

func (c *call) tableMetadata(relation *store.Relation) (table.Metadata, error) {
	if metadata, found := c.parsed.Get(relation.Revision); found {
		return metadata, nil
	}
	return table.ParseMetadataBytes(shieldLongs(c.contents.Metadata(relation)))
}

func (c *call) saveTable(relation *store.Relation, metadata table.Metadata) error {
	c.parsed.Remove(relation.Revision)
	if err := c.save(relation, metadata); err != nil {
		return err
	}
	c.parsed.Add(relation.Revision, metadata)
	return nil
}

func (c *call) createTable() ([]byte, error) {
	var body struct {
		Name       string                       `json:"name"`
		Location   string                       `json:"location"`
		Schema     *iceberg.Schema              `json:"schema"`
		Spec       iceberg.UnboundPartitionSpec `json:"partition-spec"`
		Order      *table.UnboundSortOrder      `json:"write-order"`
		Stage      bool                         `json:"stage-create"`
		Properties iceberg.Properties           `json:"properties"`
	}
	if err := cmp.Or(c.decode(&body), checkProperties(slices.Collect(maps.Keys(body.Properties)), body.Properties)); err != nil {
		return nil, err
	}
	if body.Schema == nil {
		return nil, badRequest("A table needs a schema")
	}
	tableUUID := uuid.New()
	relation, err := c.newRelation(store.Table, store.Identifier{Namespace: levels(c.PathValue("namespace")), Name: body.Name}, tableUUID, body.Location)
	if err != nil {
		return nil, err
	}
	if err := c.checkLocation(relation.Location); err != nil {
		return nil, err
	}
	if store.Any(c.tx.Objects(c.catalog.Bucket, c.key(relation.Location)+"/", "")) {
		return nil, refuse(http.StatusBadRequest, "InvalidLocation", "The location %s already holds files", relation.Location)
	}
	order := cmp.Or(body.Order, &table.UnboundSortOrder{SortOrder: table.UnsortedSortOrder}).SortOrder
	metadata, err := table.NewMetadataWithUUID(body.Schema, &body.Spec.PartitionSpec, order, relation.Location, body.Properties, tableUUID)
	if err == nil {
		err = checkDefinition(metadata)
	}
	if errors.Is(err, iceberg.ErrInvalidFormatVersion) {
		return nil, refuse(http.StatusBadRequest, "InvalidFormatVersion", "%v", err)
	}
	if err != nil {
		return nil, badRequest("%v", err)
	}
	if body.Stage {
		document, err := encode(metadata)
		if err != nil {
			return nil, err
		}
		return withMetadata(c.vend(relation), document)
	}
	if err := c.saveTable(relation, metadata); err != nil {
		return nil, err
	}
	return c.load(relation)
}

// registerTable serves the file's own text until the first commit.
func (c *call) registerTable() ([]byte, error) {
	var body struct {
		Name             string `json:"name"`
		MetadataLocation string `json:"metadata-location"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	document, err := c.tx.ReadObject(c.catalog.Bucket, c.key(body.MetadataLocation))
	if err != nil || !strings.HasPrefix(body.MetadataLocation, c.bucketURL()) {
		return nil, refuse(http.StatusBadRequest, "InvalidLocation", "%s is not a file in %s", body.MetadataLocation, c.bucketURL())
	}
	metadata, err := table.ParseMetadataBytes(document)
	if err != nil {
		return nil, badRequest("%s: %v", body.MetadataLocation, err)
	}
	relation, err := c.newRelation(store.Table, store.Identifier{Namespace: levels(c.PathValue("namespace")), Name: body.Name}, metadata.TableUUID(), metadata.Location())
	if err != nil {
		return nil, err
	}
	relation.MetadataLocation = body.MetadataLocation
	c.contents.PutMetadata(relation, document)
	return c.load(relation)
}

// checkProperties refuses what R2 keeps for itself, given the keys that are set or removed.
func checkProperties(keys []string, values map[string]string) error {
	allowed := []string{"write.metadata.compression-codec", "write.metadata.previous-versions-max", deleteAfterCommitKey}
	for _, key := range keys {
		if (strings.HasPrefix(key, "write.data.path") || strings.HasPrefix(key, "write.metadata")) && !slices.Contains(allowed, key) {
			return refuse(http.StatusConflict, "FailedToSetProperties", "Properties contain unsupported property: %q", key)
		}
	}
	const intervalKey = "cloudflare-data-catalog.maintenance.interval-seconds"
	if interval, set := values[intervalKey]; set && interval != "3600" {
		return badRequest("%s must be 3600", intervalKey)
	}
	return nil
}
