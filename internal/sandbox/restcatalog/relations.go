package restcatalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

var missingTypes = map[store.Kind]string{store.Table: "TableActionForbidden", store.View: "ViewActionForbidden"}

func (c *call) relation(kind store.Kind, id store.Identifier, statusIfMissing int) (*store.Relation, error) {
	if relation := c.contents.Relation(id); relation != nil && relation.Kind == kind {
		return relation, nil
	}
	return nil, refuse(statusIfMissing, missingTypes[kind], "The %s %s was not found or the action is forbidden", kind, id)
}

func (c *call) pathIdentifier(kind store.Kind) store.Identifier {
	return store.Identifier{Namespace: levels(c.PathValue("namespace")), Name: c.PathValue(string(kind))}
}

func onRelation(kind store.Kind, handle func(*call, *store.Relation) ([]byte, error)) handler {
	return func(c *call) ([]byte, error) {
		relation, err := c.relation(kind, c.pathIdentifier(kind), http.StatusNotFound)
		if err != nil {
			return nil, err
		}
		return handle(c, relation)
	}
}

// vacancy checks that a relation can be given a name, and returns the namespace that it would be in.
func (c *call) vacancy(id store.Identifier) (*store.Namespace, error) {
	if id.Name == "" || strings.Contains(id.Name, "\x00") {
		return nil, badRequest("The name %q is not valid", id.Name)
	}
	if other := c.contents.Relation(id); other != nil {
		return nil, refuse(http.StatusConflict, "EntityAlreadyExists", "A %s named %s already exists", other.Kind, id)
	}
	return c.namespace(id.Namespace, http.StatusNotFound)
}

// newRelation names and places a relation, without saving it.
func (c *call) newRelation(kind store.Kind, id store.Identifier, relationUUID uuid.UUID, location string) (*store.Relation, error) {
	namespace, err := c.vacancy(id)
	if err != nil {
		return nil, err
	}
	location = strings.TrimRight(cmp.Or(location, strings.TrimRight(namespace.Properties["location"], "/")+"/"+relationUUID.String()), "/")
	return &store.Relation{Identifier: id, Kind: kind, UUID: relationUUID.String(), Location: location, Created: time.Now().UTC()}, nil
}

func (c *call) bucketURL() string { return "s3://" + c.catalog.Bucket + "/" }

func (c *call) root() string { return c.bucketURL() + "__r2_data_catalog/" }

// key is the object key of a location in the catalog's bucket.
func (c *call) key(location string) string { return strings.TrimPrefix(location, c.bucketURL()) }

func (c *call) checkLocation(location string) error {
	if !strings.HasPrefix(location, c.root()) {
		return refuse(http.StatusBadRequest, "InvalidLocation", "The location %s is not under %s", location, c.root())
	}
	return nil
}

// save writes a relation's next metadata file and makes it current.
func (c *call) save(relation *store.Relation, metadata any) error {
	document, err := encode(metadata)
	if err != nil {
		return err
	}
	relation.MetadataLocation = fmt.Sprintf("%s/metadata/%05d-%s.metadata.json", relation.Location, relation.Commits, uuid.NewString())
	c.tx.PutObject(c.catalog.Bucket, c.key(relation.MetadataLocation), bytes.NewReader(document))
	c.contents.PutMetadata(relation, document)
	return nil
}

type storageCredential struct {
	Prefix string            `json:"prefix"`
	Config map[string]string `json:"config"`
}

type access struct {
	MetadataLocation string              `json:"metadata-location,omitempty"`
	Config           map[string]string   `json:"config,omitempty"`
	Credentials      []storageCredential `json:"storage-credentials,omitempty"`
}

func (c *call) vend(relation *store.Relation) access {
	keyID, secret := c.caller.VendedKeys()
	config := map[string]string{
		"s3.endpoint": c.s3Endpoint, "s3.region": "auto", "s3.path-style-access": "true",
		"s3.access-key-id": keyID, "s3.secret-access-key": secret,
	}
	return access{relation.MetadataLocation, config, []storageCredential{{relation.Location, config}}}
}

func (c *call) credentials(relation *store.Relation) ([]byte, error) {
	return json.Marshal(access{Credentials: c.vend(relation).Credentials})
}

func (c *call) load(relation *store.Relation) ([]byte, error) {
	return withMetadata(c.vend(relation), c.contents.Metadata(relation))
}

// withMetadata splices the document in as text: encoding/json would scan all of it again.
func withMetadata(rest access, document []byte) ([]byte, error) {
	head, err := json.Marshal(rest)
	if err != nil {
		return nil, err
	}
	return slices.Concat(head[:len(head)-1], []byte(`,"metadata":`), document, []byte("}")), nil
}

func listRelations(kind store.Kind) handler {
	return func(c *call) ([]byte, error) {
		namespace, err := c.namespace(levels(c.PathValue("namespace")), http.StatusForbidden)
		if err != nil {
			return nil, err
		}
		page, more := store.Page(c.contents.Relations(kind, namespace.Levels, c.query("pageToken")), c.pageSize())
		result := struct {
			Identifiers []store.Identifier `json:"identifiers"`
			Next        string             `json:"next-page-token,omitempty"`
		}{Identifiers: []store.Identifier{}}
		for _, relation := range page {
			result.Identifiers = append(result.Identifiers, relation.Identifier)
			if more {
				result.Next = relation.Name
			}
		}
		return json.Marshal(result)
	}
}

func rename(kind store.Kind) handler {
	return func(c *call) ([]byte, error) {
		var body struct {
			Source      store.Identifier `json:"source"`
			Destination store.Identifier `json:"destination"`
		}
		if err := c.decode(&body); err != nil {
			return nil, err
		}
		relation, err := c.relation(kind, body.Source, http.StatusNotFound)
		if err != nil {
			return nil, err
		}
		if _, err := c.vacancy(body.Destination); err != nil {
			return nil, err
		}
		c.contents.Rename(relation, body.Destination)
		return nil, nil
	}
}

func drop(kind store.Kind) handler {
	return func(c *call) ([]byte, error) {
		relation, err := c.relation(kind, c.pathIdentifier(kind), http.StatusForbidden)
		if err != nil {
			return nil, err
		}
		// What R2 does without the parameter is unknown, so the sandbox assumes the worse.
		if kind == store.Table && !strings.EqualFold(c.query("purgeRequested"), "false") {
			if err := c.schedulePurge(relation); err != nil {
				return nil, err
			}
		}
		c.contents.DeleteRelation(relation)
		return nil, nil
	}
}
