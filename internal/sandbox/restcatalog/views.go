package restcatalog

import (
	"cmp"
	"slices"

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
	var peek struct {
		Updates []struct {
			Added   *view.Version `json:"view-version"`
			Current int64         `json:"view-version-id"`
		} `json:"updates"`
	}
	if err := cmp.Or(c.decode(&body), c.decode(&peek)); err != nil {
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
	// A version that the view had before keeps its id. iceberg-go's builder would list it twice.
	earlier := -1
	for i, update := range body.Updates {
		if added := peek.Updates[i].Added; added != nil {
			if earlier = slices.IndexFunc(base.Versions(), added.Equals); earlier >= 0 {
				continue
			}
		}
		if peek.Updates[i].Current == view.LastAddedID && earlier >= 0 {
			update = view.NewSetCurrentVersionUpdate(base.Versions()[earlier].VersionID)
		}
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
