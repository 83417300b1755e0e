package s3api

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/johannesboyne/gofakes3"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

// backend gives gofakes3 the store's buckets. Buckets are made and deleted through Cloudflare's API only.
type backend struct{ store *store.Store }

func (backend) CreateBucket(string) error      { return gofakes3.ErrNotImplemented }
func (backend) DeleteBucket(string) error      { return gofakes3.ErrNotImplemented }
func (backend) ForceDeleteBucket(string) error { return gofakes3.ErrNotImplemented }

func (b backend) ListBuckets() (buckets []gofakes3.BucketInfo, err error) {
	err = b.store.View(func(tx *store.Tx) error {
		for bucket := range store.Buckets.Scan(tx, "", "") {
			buckets = append(buckets, gofakes3.BucketInfo{Name: bucket.Name, CreationDate: gofakes3.NewContentTime(bucket.CreationDate)})
		}
		return nil
	})
	return buckets, err
}

func (b backend) BucketExists(name string) (exists bool, err error) {
	err = b.store.View(func(tx *store.Tx) error {
		exists = store.Buckets.Get(tx, name) != nil
		return nil
	})
	return exists, err
}

func (b backend) ListBucket(name string, prefix *gofakes3.Prefix, page gofakes3.ListBucketPage) (*gofakes3.ObjectList, error) {
	list := gofakes3.NewObjectList()
	return list, b.store.View(func(tx *store.Tx) error {
		last, count := page.Marker, int64(0)
		for object := range tx.Objects(name, prefix.Prefix, page.Marker) {
			entry, folded := object.Key, false
			if prefix.Delimiter != "" {
				var folder string
				if folder, _, folded = strings.Cut(object.Key[len(prefix.Prefix):], prefix.Delimiter); folded {
					entry = prefix.Prefix + folder + prefix.Delimiter
				}
			}
			if entry == last {
				continue
			}
			if count == page.MaxKeys {
				list.IsTruncated, list.NextMarker = true, last
				break
			}
			last, count = entry, count+1
			if folded {
				list.AddPrefix(entry)
			} else {
				list.Add(&gofakes3.Content{Key: entry, Size: object.Size, ETag: gofakes3.FormatETag(object.MD5), LastModified: gofakes3.NewContentTime(object.Modified)})
			}
		}
		return nil
	})
}

func (b backend) HeadObject(bucket, key string) (*gofakes3.Object, error) {
	return b.GetObject(bucket, key, nil)
}

func (b backend) GetObject(bucket, key string, wanted *gofakes3.ObjectRangeRequest) (result *gofakes3.Object, err error) {
	err = b.store.View(func(tx *store.Tx) error {
		object := tx.Object(bucket, key)
		if object == nil {
			return gofakes3.KeyNotFound(key)
		}
		part, err := wanted.Range(object.Size)
		if err != nil {
			return err
		}
		file, err := tx.Content(object)
		if err != nil {
			return err
		}
		result = &gofakes3.Object{
			Name: key, Size: object.Size, Hash: object.MD5, Range: part, Contents: file,
			Metadata: map[string]string{"Last-Modified": object.Modified.Format(http.TimeFormat), "Content-Type": "application/octet-stream"},
		}
		if part != nil {
			result.Contents = readCloser{io.NewSectionReader(file, part.Start, part.Length), file}
		}
		return nil
	})
	return result, err
}

type readCloser struct {
	io.Reader
	io.Closer
}

func (b backend) PutObject(bucket, key string, _ map[string]string, content io.Reader, _ int64, conditions *gofakes3.PutConditions) (gofakes3.PutObjectResult, error) {
	object, err := b.store.Upload(key, content)
	if err != nil {
		var refusal gofakes3.Error
		if errors.As(err, &refusal) {
			err = refusal
		}
		return gofakes3.PutObjectResult{}, err
	}
	return gofakes3.PutObjectResult{}, b.store.Update(func(tx *store.Tx) error {
		previous := tx.Object(bucket, key)
		tx.Link(bucket, object)
		switch {
		case store.Buckets.Get(tx, bucket) == nil:
			return gofakes3.BucketNotFound(bucket)
		case conditions == nil:
			return nil
		case previous == nil:
			return gofakes3.CheckPutConditions(conditions, &gofakes3.ConditionalObjectInfo{})
		default:
			return gofakes3.CheckPutConditions(conditions, &gofakes3.ConditionalObjectInfo{Exists: true, Hash: previous.MD5})
		}
	})
}

func (b backend) CopyObject(fromBucket, fromKey, toBucket, toKey string, meta map[string]string) (gofakes3.CopyObjectResult, error) {
	return gofakes3.CopyObject(b, fromBucket, fromKey, toBucket, toKey, meta)
}

func (b backend) DeleteObject(bucket, key string) (gofakes3.ObjectDeleteResult, error) {
	_, err := b.DeleteMulti(bucket, key)
	return gofakes3.ObjectDeleteResult{}, err
}

func (b backend) DeleteMulti(bucket string, keys ...string) (result gofakes3.MultiDeleteResult, err error) {
	err = b.store.Update(func(tx *store.Tx) error {
		for _, key := range keys {
			tx.DeleteObject(bucket, key)
			result.Deleted = append(result.Deleted, gofakes3.ObjectID{Key: key})
		}
		return nil
	})
	return result, err
}
