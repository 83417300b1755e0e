package restcatalog

import (
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/view"
	"github.com/google/uuid"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

func (c *call) createView() ([]byte, error) {
	var body struct {
		Name       string             `json:"name"`
		Location   string             `json:"location"`
		Schema     *iceberg.Schema    `json:"schema"`
		Version    *view.Version      `json:"view-version"`
		Properties iceberg.Properties `json:"properties"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	if body.Schema == nil || body.Version == nil {
		return nil, badRequest("A view needs a schema and a version")
	}
	viewUUID := uuid.New()
	relation, err := c.newRelation(store.View, store.Identifier{Namespace: levels(c.PathValue("namespace")), Name: body.Name}, viewUUID, body.Location)
	if err != nil {
		return nil, err
	}
	if err := c.checkLocation(relation.Location); err != nil {
		return nil, err
	}
	metadata, err := view.NewMetadataWithUUID(body.Version, body.Schema, relation.Location, body.Properties, viewUUID)
	if err != nil {
		return nil, badRequest("%v", err)
	}
	return c.saveView(relation, metadata)
}

func (c *call) commitView(relation *store.Relation) ([]byte, error) {
	var body struct {
		Requirements view.Requirements `json:"requirements"`
		Updates      view.Updates      `json:"updates"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	base, err := view.ParseMetadataBytes(shieldLongs(c.contents.Metadata(relation)))
	if err != nil {
		return nil, err
	}
	for _, requirement := range body.Requirements {
		if err := requirement.Validate(base); err != nil {
			return nil, conflict(err)
		}
	}
	builder, err := view.MetadataBuilderFromBase(base)
	if err != nil {
		return nil, err
	}
	for _, update := range body.Updates {
		if err := update.Apply(builder); err != nil {
			return nil, badRequest("%s: %v", update.Action(), err)
		}
	}
	next, err := builder.Build()
	if err != nil {
		return nil, badRequest("%v", err)
	}
	if next.Location() != base.Location() {
		return nil, badRequest("A view's location cannot be changed")
	}
	return c.saveView(relation, next.Metadata)
}

func (c *call) saveView(relation *store.Relation, metadata view.Metadata) ([]byte, error) {
	if err := c.save(relation, metadata); err != nil {
		return nil, err
	}
	return c.load(relation)
}
