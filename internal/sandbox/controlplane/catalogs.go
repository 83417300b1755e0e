package controlplane

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

var errNoBucket = refuse(http.StatusNotFound, 40406, "Bucket not found")

func inCatalog(handle func(*call, *store.Catalog) (reply, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		if store.Buckets.Get(c.tx, c.PathValue("bucket")) == nil {
			return reply{}, errNoBucket
		}
		catalog := store.Catalogs.Get(c.tx, c.PathValue("bucket"))
		if catalog == nil {
			return reply{}, refuse(http.StatusNotFound, 40401, "Warehouse not found")
		}
		return handle(c, catalog)
	}
}

func inActiveCatalog(handle func(*call, *store.Catalog) (reply, error)) func(*call) (reply, error) {
	return inCatalog(func(c *call, catalog *store.Catalog) (reply, error) {
		if !catalog.Active {
			return reply{}, refuse(http.StatusNotFound, 40402, "Warehouse is inactive")
		}
		return handle(c, catalog)
	})
}

func inTable(handle func(*call, *store.Catalog, *store.Relation) (reply, error)) func(*call) (reply, error) {
	return inActiveCatalog(func(c *call, catalog *store.Catalog) (reply, error) {
		table := c.tx.Contents(catalog).Relation(store.Identifier{Namespace: levels(c.PathValue("namespace")), Name: c.PathValue("table")})
		if table == nil || table.Kind != store.Table {
			return reply{}, refuse(http.StatusNotFound, 40403, "Table not found")
		}
		return handle(c, catalog, table)
	})
}

func levels(namespace string) []string { return strings.Split(namespace, store.LevelSeparator) }

type catalogResult struct {
	ID               string      `json:"id"`
	Bucket           string      `json:"bucket"`
	Name             string      `json:"name"`
	Status           string      `json:"status"`
	URI              string      `json:"catalog_uri"`
	CredentialStatus string      `json:"credential_status"`
	Maintenance      maintenance `json:"maintenance_config"`
}

func (c *call) describe(catalog *store.Catalog) catalogResult {
	result := catalogResult{
		ID: catalog.ID, Bucket: catalog.Bucket, Name: catalog.Warehouse(), Status: "inactive", CredentialStatus: "absent",
		URI:         c.CatalogBaseURL + "/" + store.AccountID + "/" + catalog.Bucket,
		Maintenance: catalogMaintenance(catalog),
	}
	if catalog.Active {
		result.Status = "active"
	}
	if catalog.HasCredential {
		result.CredentialStatus = "present"
	}
	return result
}

// listCatalogs answers a token that lacks the permission with an empty list, as Cloudflare does.
func (c *call) listCatalogs() (reply, error) {
	results := []catalogResult{}
	for catalog := range store.Catalogs.Scan(c.tx, "", "") {
		if c.caller.Can(store.CatalogRead, "") && store.Buckets.Get(c.tx, catalog.Bucket) != nil {
			results = append(results, c.describe(catalog))
		}
	}
	return ok(map[string][]catalogResult{"warehouses": results})
}

func (c *call) getCatalog(catalog *store.Catalog) (reply, error) { return ok(c.describe(catalog)) }

type credential struct {
	Token string `json:"token"`
}

func (c *call) enableCatalog() (reply, error) {
	var body struct {
		Credential *credential `json:"credential"`
	}
	if err := c.decode(&body); err != nil {
		return reply{}, err
	}
	bucket := store.Buckets.Get(c.tx, c.PathValue("bucket"))
	if bucket == nil || bucket.Jurisdiction != "default" {
		return reply{}, errNoBucket
	}
	catalog := store.Catalogs.Get(c.tx, bucket.Name)
	if catalog == nil {
		catalog = &store.Catalog{ID: uuid.NewString(), Bucket: bucket.Name, Compaction: defaultCompaction, Expiration: defaultExpiration}
	}
	catalog.Active = true
	if body.Credential != nil {
		if err := c.acceptCredential(catalog, *body.Credential); err != nil {
			return reply{}, err
		}
	}
	store.Catalogs.Put(c.tx, catalog.Bucket, catalog)
	return ok(map[string]string{"id": catalog.ID, "name": catalog.Warehouse(), "catalog_uri": c.describe(catalog).URI})
}

func (c *call) disableCatalog(catalog *store.Catalog) (reply, error) {
	catalog.Active = false
	store.Catalogs.Put(c.tx, catalog.Bucket, catalog)
	return reply{}, nil
}

func (c *call) deleteCatalog(catalog *store.Catalog) (reply, error) {
	contents := c.tx.Contents(catalog)
	if c.query("force") != "true" && store.Any(contents.Children(nil, "")) {
		return reply{}, refuse(http.StatusConflict, 40901, "Warehouse is not empty")
	}
	contents.Clear()
	store.Catalogs.Delete(c.tx, catalog.Bucket)
	return reply{}, nil
}

func (c *call) storeCredential(catalog *store.Catalog) (reply, error) {
	var body credential
	if err := c.decode(&body); err != nil {
		return reply{}, err
	}
	if err := c.acceptCredential(catalog, body); err != nil {
		return reply{}, err
	}
	store.Catalogs.Put(c.tx, catalog.Bucket, catalog)
	return ok(struct{}{})
}

func (c *call) acceptCredential(catalog *store.Catalog, given credential) error {
	token := c.tx.TokenByValue(given.Token)
	if !token.Accepts(c.Request) {
		return refuse(http.StatusBadRequest, 30004, "Invalid credential")
	}
	if !token.Can(store.CatalogWrite, "") || !token.Can(store.ItemWrite, catalog.Bucket) {
		return refuse(http.StatusBadRequest, 30005, "Credential lacks write access to the catalog and its bucket")
	}
	catalog.HasCredential = true
	return nil
}

// listing is a page of namespaces or tables.
type listing struct {
	Namespaces     [][]string         `json:"namespaces,omitzero"`
	NamespaceUUIDs []string           `json:"namespace_uuids,omitempty"`
	Identifiers    []store.Identifier `json:"identifiers,omitzero"`
	TableUUIDs     []string           `json:"table_uuids,omitempty"`
	Details        []detail           `json:"details,omitempty"`
	NextPageToken  *string            `json:"next_page_token"`
}

type detail struct {
	Namespace        []string         `json:"namespace,omitempty"`
	NamespaceUUID    string           `json:"namespace_uuid,omitempty"`
	Identifier       store.Identifier `json:"identifier,omitzero"`
	TableUUID        string           `json:"table_uuid,omitempty"`
	Location         string           `json:"location,omitempty"`
	MetadataLocation string           `json:"metadata_location,omitempty"`
	Metadata         json.RawMessage  `json:"metadata,omitempty"`
	Created          time.Time        `json:"created_at"`
	Updated          time.Time        `json:"updated_at"`
}

func (c *call) listed(result listing) (reply, error) {
	if c.query("return_uuids") != "true" {
		result.NamespaceUUIDs, result.TableUUIDs = nil, nil
	}
	if c.query("return_details") != "true" {
		result.Details = nil
	}
	return ok(result)
}

func (c *call) listNamespaces(catalog *store.Catalog) (reply, error) {
	page, more := store.Page(c.tx.Contents(catalog).Children(levels(c.query("parent")), c.query("page_token")), c.number("page_size", 100, 1000))
	result := listing{Namespaces: [][]string{}}
	for _, namespace := range page {
		result.Namespaces = append(result.Namespaces, namespace.Levels)
		result.NamespaceUUIDs = append(result.NamespaceUUIDs, namespace.ID)
		result.Details = append(result.Details, detail{Namespace: namespace.Levels, NamespaceUUID: namespace.ID, Created: namespace.Created, Updated: namespace.Updated})
		if more {
			result.NextPageToken = &namespace.Levels[len(namespace.Levels)-1]
		}
	}
	return c.listed(result)
}

func (c *call) listTables(catalog *store.Catalog) (reply, error) {
	contents, namespace := c.tx.Contents(catalog), levels(c.PathValue("namespace"))
	if contents.Namespace(namespace) == nil {
		return reply{}, refuse(http.StatusNotFound, 40404, "Namespace not found")
	}
	page, more := store.Page(contents.Relations(store.Table, namespace, c.query("page_token")), c.number("page_size", 100, 1000))
	result := listing{Identifiers: []store.Identifier{}}
	for _, table := range page {
		result.Identifiers = append(result.Identifiers, table.Identifier)
		result.TableUUIDs = append(result.TableUUIDs, table.UUID)
		result.Details = append(result.Details, tableDetail(table))
		if more {
			result.NextPageToken = &table.Name
		}
	}
	return c.listed(result)
}

func tableDetail(table *store.Relation) detail {
	return detail{
		Identifier: table.Identifier, TableUUID: table.UUID, Location: table.Location,
		MetadataLocation: table.MetadataLocation, Created: table.Created, Updated: table.Updated,
	}
}

func (c *call) getTable(catalog *store.Catalog, table *store.Relation) (reply, error) {
	result := tableDetail(table)
	result.Metadata = append(result.Metadata, c.tx.Contents(catalog).Metadata(table)...)
	return ok(result)
}
