package controlplane

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

var (
	bucketName     = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`)
	locations      = []string{"APAC", "EEUR", "ENAM", "WEUR", "WNAM", "OC"}
	storageClasses = []string{"Standard", "InfrequentAccess"}

	errStorageClass = refuse(http.StatusBadRequest, 10062, "The storage class is not valid.")
)

func inBucket(handle func(*call, *store.Bucket) (reply, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		bucket := store.Buckets.Get(c.tx, c.PathValue("bucket"))
		if bucket == nil || bucket.Jurisdiction != c.jurisdiction() {
			return reply{}, refuse(http.StatusNotFound, 10006, "The specified bucket does not exist.")
		}
		return handle(c, bucket)
	}
}

func (c *call) jurisdiction() string { return cmp.Or(c.Header.Get("Cf-R2-Jurisdiction"), "default") }

func (c *call) createBucket() (reply, error) {
	body := struct {
		Name         string `json:"name"`
		LocationHint string `json:"locationHint"`
		StorageClass string `json:"storageClass"`
	}{LocationHint: "enam", StorageClass: "Standard"}
	if err := c.decode(&body); err != nil {
		return reply{}, err
	}
	location := strings.ToUpper(body.LocationHint)
	switch {
	case !bucketName.MatchString(body.Name):
		return reply{}, refuse(http.StatusBadRequest, 10005, "The specified bucket name is not valid.")
	case !slices.Contains(locations, location):
		return reply{}, refuse(http.StatusBadRequest, 10040, "The location hint is not valid.")
	case !slices.Contains(storageClasses, body.StorageClass):
		return reply{}, errStorageClass
	case store.Buckets.Get(c.tx, body.Name) != nil:
		return reply{}, refuse(http.StatusConflict, 10004, "The bucket you tried to create already exists, and you own it.")
	}
	first := cmp.Or(store.FirstLocations.Get(c.tx, body.Name), &location)
	store.FirstLocations.Put(c.tx, body.Name, first)
	bucket := &store.Bucket{
		Name: body.Name, CreationDate: time.Now().UTC().Truncate(time.Millisecond),
		Location: *first, StorageClass: body.StorageClass, Jurisdiction: c.jurisdiction(),
	}
	store.Buckets.Put(c.tx, bucket.Name, bucket)
	return ok(bucket)
}

func (c *call) listBuckets() (reply, error) {
	all := slices.Collect(store.Buckets.Scan(c.tx, "", cmp.Or(c.query("cursor"), c.query("start_after"))))
	all = slices.DeleteFunc(all, func(bucket *store.Bucket) bool {
		return bucket.Jurisdiction != c.jurisdiction() || !strings.Contains(bucket.Name, c.query("name_contains"))
	})
	info := &resultInfo{PerPage: c.number("per_page", 20, 1000)}
	page, more := store.Page(slices.Values(all), info.PerPage)
	if more {
		info.Cursor = page[len(page)-1].Name
	}
	return reply{map[string][]*store.Bucket{"buckets": page}, info}, nil
}

func (*call) getBucket(bucket *store.Bucket) (reply, error) { return ok(bucket) }

func (c *call) patchBucket(bucket *store.Bucket) (reply, error) {
	bucket.StorageClass = c.Header.Get("Cf-R2-Storage-Class")
	if !slices.Contains(storageClasses, bucket.StorageClass) {
		return reply{}, errStorageClass
	}
	store.Buckets.Put(c.tx, bucket.Name, bucket)
	return ok(bucket)
}

func (c *call) deleteBucket(bucket *store.Bucket) (reply, error) {
	if store.Any(c.tx.Objects(bucket.Name, "", "")) {
		return reply{}, refuse(http.StatusConflict, 10008, "The bucket you tried to delete (%s) is not empty (account %s).", bucket.Name, store.AccountID)
	}
	store.Buckets.Delete(c.tx, bucket.Name)
	return ok(struct{}{})
}

type objectResult struct {
	Key      string    `json:"key"`
	Size     int64     `json:"size,omitempty"`
	ETag     string    `json:"etag,omitempty"`
	Modified time.Time `json:"last_modified,omitzero"`
}

func (c *call) listObjects(bucket *store.Bucket) (reply, error) {
	info := &resultInfo{PerPage: c.number("per_page", 20, 1000)}
	page, more := store.Page(c.tx.Objects(bucket.Name, c.query("prefix"), cmp.Or(c.query("cursor"), c.query("start_after"))), info.PerPage)
	if more {
		info.Cursor, info.Truncated = page[len(page)-1].Key, true
	}
	results := make([]objectResult, len(page))
	for i, object := range page {
		results[i] = objectResult{object.Key, object.Size, hex.EncodeToString(object.MD5), object.Modified}
	}
	return reply{results, info}, nil
}

// guardCatalog is the opt-in check against changing files behind a catalog's back.
func (c *call) guardCatalog(bucket *store.Bucket) error {
	catalog := store.Catalogs.Get(c.tx, bucket.Name)
	if c.Header.Get("Cf-R2-Data-Catalog-Check") == "true" && catalog != nil && catalog.Active {
		return refuse(http.StatusConflict, 10081, "Data Catalog is enabled for this bucket.")
	}
	return nil
}

func (c *call) putObject(bucket *store.Bucket) (reply, error) {
	if err := c.guardCatalog(bucket); err != nil {
		return reply{}, err
	}
	c.tx.PutObject(bucket.Name, c.PathValue("key"), bytes.NewReader(c.body))
	return ok(objectResult{Key: c.PathValue("key")})
}

// deleteObjects takes one key in the path, or a list of them as the body.
func (c *call) deleteObjects(bucket *store.Bucket) (reply, error) {
	if err := c.guardCatalog(bucket); err != nil {
		return reply{}, err
	}
	if key := c.PathValue("key"); key != "" {
		c.tx.DeleteObject(bucket.Name, key)
		return ok(objectResult{Key: key})
	}
	var keys []string
	if err := c.decode(&keys); err != nil {
		return reply{}, err
	}
	results := make([]objectResult, len(keys))
	for i, key := range keys {
		c.tx.DeleteObject(bucket.Name, key)
		results[i].Key = key
	}
	return ok(results)
}

type job struct {
	ID           string    `json:"id"`
	Type         string    `json:"jobType"`
	Status       string    `json:"status"`
	Start        time.Time `json:"startTime"`
	PrefixDelete struct {
		Prefix        string `json:"prefix"`
		Deleted       int    `json:"deletedObjects"`
		IsBucketClear bool   `json:"isBucketClear"`
	} `json:"prefixDelete"`
}

const jobs store.Collection[job] = "jobs"

// createJob does the work at once, but reports it as queued so that clients poll as they must at Cloudflare.
func (c *call) createJob(bucket *store.Bucket) (reply, error) {
	var body struct {
		Type   string  `json:"jobType"`
		Prefix *string `json:"prefix"`
	}
	if err := cmp.Or(c.decode(&body), c.guardCatalog(bucket)); err != nil {
		return reply{}, err
	}
	if body.Type != "prefixDelete" || body.Prefix == nil {
		return reply{}, refuse(http.StatusBadRequest, 10040, "The sandbox runs only jobs of type prefixDelete, which need a prefix.")
	}
	created := &job{ID: store.NewID(), Type: body.Type, Status: "COMPLETED", Start: time.Now().UTC()}
	created.PrefixDelete.Prefix, created.PrefixDelete.IsBucketClear = *body.Prefix, *body.Prefix == ""
	created.PrefixDelete.Deleted = c.tx.DeletePrefix(bucket.Name, *body.Prefix)
	jobs.Put(c.tx, bucket.Name+"/"+created.ID, created)
	created.Status, created.PrefixDelete.Deleted = "ENQUEUED", 0
	return ok(created)
}

func (c *call) getJob(bucket *store.Bucket) (reply, error) {
	found := jobs.Get(c.tx, bucket.Name+"/"+c.PathValue("job"))
	if found == nil {
		return reply{}, refuse(http.StatusNotFound, 10007, "The specified job does not exist.")
	}
	return ok(found)
}
