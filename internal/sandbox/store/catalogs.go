package store

import (
	"iter"
	"strings"
	"time"
)

// LevelSeparator joins a namespace's levels in URLs.
const LevelSeparator = "\x1f"

// Catalog is a bucket's catalog. It outlives the bucket.
type Catalog struct {
	ID            string     `json:"id"`
	Bucket        string     `json:"bucket"`
	Active        bool       `json:"active"`
	HasCredential bool       `json:"has_credential"`
	Compaction    Compaction `json:"compaction"`
	Expiration    Expiration `json:"snapshot_expiration"`
}

// Compaction is one of the two maintenance jobs.
type Compaction struct {
	State        string `json:"state"`
	TargetSizeMB string `json:"target_size_mb"`
}

// Expiration is the maintenance job that expires snapshots.
type Expiration struct {
	State        string `json:"state"`
	MaxAge       string `json:"max_snapshot_age"`
	MinSnapshots int    `json:"min_snapshots_to_keep"`
}

// TableJob says where a table's settings for one maintenance job come from.
type TableJob[Settings any] struct {
	// Missed marks a table that enabling the job for the catalog did not reach.
	Missed   bool      `json:"missed,omitempty"`
	Override *Settings `json:"override,omitempty"`
}

// Namespace is an Iceberg namespace.
type Namespace struct {
	ID         string            `json:"id"`
	Levels     []string          `json:"levels"`
	Properties map[string]string `json:"properties"`
	Created    time.Time         `json:"created"`
	Updated    time.Time         `json:"updated"`
}

// Kind tells tables from views, which share one set of names.
type Kind string

// The kinds of Relation.
const (
	Table Kind = "table"
	View  Kind = "view"
)

// Identifier names a table or view.
type Identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

func (id Identifier) String() string { return strings.Join(id.Namespace, ".") + "." + id.Name }

// Relation is a table or view.
type Relation struct {
	Identifier
	Kind             Kind   `json:"kind"`
	UUID             string `json:"uuid"`
	Location         string `json:"location"`
	MetadataLocation string `json:"metadata_location"`
	// Revision is new with every commit, and is the key of the metadata.
	Revision   string               `json:"revision"`
	Commits    int                  `json:"commits"`
	Created    time.Time            `json:"created"`
	Updated    time.Time            `json:"updated"`
	Compaction TableJob[Compaction] `json:"compaction"`
	Expiration TableJob[Expiration] `json:"snapshot_expiration"`
}

// Purge is the pending deletion of a dropped table's files.
type Purge struct {
	ID        string    `json:"id"`
	CatalogID string    `json:"catalog_id"`
	Bucket    string    `json:"bucket"`
	Prefix    string    `json:"prefix"`
	Due       time.Time `json:"due"`
}

const (
	// Catalogs are keyed by bucket name.
	Catalogs Collection[Catalog] = "catalogs"
	// Purges are keyed by their id.
	Purges Collection[Purge] = "purges"

	namespaces Collection[Namespace] = "namespaces"
	relations  Collection[Relation]  = "relations"
	metadata                         = "metadata"
)

// Warehouse is the name that Iceberg clients know the catalog by.
func (c *Catalog) Warehouse() string { return AccountID + "_" + c.Bucket }

// Contents is a catalog's namespaces and relations within a transaction.
type Contents struct {
	tx     *Tx
	prefix string
}

// Contents opens a catalog.
func (tx *Tx) Contents(catalog *Catalog) Contents { return Contents{tx, catalog.ID + "/"} }

func (c Contents) key(parent []string, name string) string {
	return c.prefix + strings.Join(parent, LevelSeparator) + "\x00" + name
}

func (c Contents) namespaceKey(levels []string) string {
	if len(levels) == 0 {
		return c.prefix
	}
	return c.key(levels[:len(levels)-1], levels[len(levels)-1])
}

// Namespace returns nil if there is no such namespace.
func (c Contents) Namespace(levels []string) *Namespace {
	return namespaces.Get(c.tx, c.namespaceKey(levels))
}

// PutNamespace creates or replaces a namespace.
func (c Contents) PutNamespace(namespace *Namespace) {
	namespace.Updated = time.Now().UTC()
	namespaces.Put(c.tx, c.namespaceKey(namespace.Levels), namespace)
}

// DeleteNamespace removes a namespace, whatever it holds.
func (c Contents) DeleteNamespace(levels []string) { namespaces.Delete(c.tx, c.namespaceKey(levels)) }

// Children yields the namespaces directly under parent whose last level sorts above after.
func (c Contents) Children(parent []string, after string) iter.Seq[*Namespace] {
	return namespaces.Scan(c.tx, c.key(parent, ""), after)
}

// Relation returns nil if neither a table nor a view has that name.
func (c Contents) Relation(id Identifier) *Relation {
	return relations.Get(c.tx, c.key(id.Namespace, id.Name))
}

// PutRelation creates or replaces a relation's record.
func (c Contents) PutRelation(relation *Relation) {
	relations.Put(c.tx, c.key(relation.Namespace, relation.Name), relation)
}

// Rename moves a relation, with its metadata and maintenance settings.
func (c Contents) Rename(relation *Relation, to Identifier) {
	relations.Delete(c.tx, c.key(relation.Namespace, relation.Name))
	relation.Identifier = to
	c.PutRelation(relation)
}

// DeleteRelation removes a relation from the catalog, and none of its files.
func (c Contents) DeleteRelation(relation *Relation) {
	c.tx.delete(metadata, relation.Revision)
	relations.Delete(c.tx, c.key(relation.Namespace, relation.Name))
}

// Relations yields a namespace's relations of one kind whose name sorts above after.
func (c Contents) Relations(kind Kind, namespace []string, after string) iter.Seq[*Relation] {
	return ofKind(kind, relations.Scan(c.tx, c.key(namespace, ""), after))
}

// Tables yields the tables of every namespace.
func (c Contents) Tables() iter.Seq[*Relation] {
	return ofKind(Table, relations.Scan(c.tx, c.prefix, ""))
}

func ofKind(kind Kind, all iter.Seq[*Relation]) iter.Seq[*Relation] {
	return func(yield func(*Relation) bool) {
		for relation := range all {
			if relation.Kind == kind && !yield(relation) {
				return
			}
		}
	}
}

// Clear removes every namespace and relation.
func (c Contents) Clear() {
	for relation := range relations.Scan(c.tx, c.prefix, "") {
		c.DeleteRelation(relation)
	}
	for namespace := range namespaces.Scan(c.tx, c.prefix, "") {
		c.DeleteNamespace(namespace.Levels)
	}
}

// Metadata is a relation's current metadata as JSON, valid until the transaction ends.
// The catalog has its own copy, so it still answers when the file is deleted.
func (c Contents) Metadata(relation *Relation) []byte { return c.tx.get(metadata, relation.Revision) }

// PutMetadata saves a relation with new metadata.
func (c Contents) PutMetadata(relation *Relation, document []byte) {
	c.tx.delete(metadata, relation.Revision)
	relation.Revision = NewID()
	relation.Commits++
	relation.Updated = time.Now().UTC()
	c.tx.put(metadata, relation.Revision, document)
	c.PutRelation(relation)
}
