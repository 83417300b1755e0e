package store

import (
	"crypto/md5" //nolint:gosec // S3 defines an ETag as the content's MD5.
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Bucket is an R2 bucket.
type Bucket struct {
	Name         string    `json:"name"`
	CreationDate time.Time `json:"creation_date"`
	Location     string    `json:"location"`
	StorageClass string    `json:"storage_class"`
	Jurisdiction string    `json:"jurisdiction"`
}

// Object is a stored object, without its content.
type Object struct {
	Key      string    `json:"key"`
	Blob     string    `json:"blob"`
	Size     int64     `json:"size"`
	MD5      []byte    `json:"md5"`
	Modified time.Time `json:"modified"`
}

const (
	// Buckets are keyed by name.
	Buckets Collection[Bucket] = "buckets"
	// FirstLocations remembers, by bucket name, where that name was first placed.
	FirstLocations Collection[string] = "first-locations"

	objects Collection[Object] = "objects"
)

func (s *Store) blobPath(blob string) string { return filepath.Join(s.blobDir, blob) }

// Upload stores content, which Tx.Link then makes visible. It needs no
// transaction, so a slow client holds nobody up.
func (s *Store) Upload(key string, content io.Reader) (*Object, error) {
	object := &Object{Key: key, Blob: rand.Text(), Modified: time.Now().UTC()}
	file, err := os.Create(s.blobPath(object.Blob))
	if err != nil {
		return nil, err
	}
	hash := md5.New() //nolint:gosec // The ETag.
	object.Size, err = io.Copy(io.MultiWriter(file, hash), content)
	if err := errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return nil, err
	}
	object.MD5 = hash.Sum(nil)
	return object, nil
}

// Link puts an uploaded object in a bucket. If the transaction fails, the upload is discarded.
func (tx *Tx) Link(bucket string, object *Object) {
	tx.DeleteObject(bucket, object.Key)
	tx.written = append(tx.written, object.Blob)
	objects.Put(tx, bucket+"/"+object.Key, object)
}

// PutObject uploads and links an object.
func (tx *Tx) PutObject(bucket, key string, content io.Reader) {
	if object, err := tx.store.Upload(key, content); tx.check(err) {
		tx.Link(bucket, object)
	}
}

// Object returns nil if there is no such object.
func (tx *Tx) Object(bucket, key string) *Object { return objects.Get(tx, bucket+"/"+key) }

// Content opens an object's content.
func (tx *Tx) Content(object *Object) (*os.File, error) {
	return os.Open(tx.store.blobPath(object.Blob))
}

// ReadObject returns an object's whole content.
func (tx *Tx) ReadObject(bucket, key string) ([]byte, error) {
	object := tx.Object(bucket, key)
	if object == nil {
		return nil, fmt.Errorf("bucket %s has no object %q", bucket, key)
	}
	return os.ReadFile(tx.store.blobPath(object.Blob))
}

// Objects yields, in order, the objects whose key starts with prefix and sorts above after.
func (tx *Tx) Objects(bucket, prefix, after string) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		if after < prefix {
			if exact := tx.Object(bucket, prefix); exact != nil && !yield(exact) {
				return
			}
		}
		for object := range objects.Scan(tx, bucket+"/", max(prefix, after)) {
			if !strings.HasPrefix(object.Key, prefix) || !yield(object) {
				return
			}
		}
	}
}

// DeleteObject removes an object, if it exists.
func (tx *Tx) DeleteObject(bucket, key string) {
	if object := tx.Object(bucket, key); object != nil {
		tx.dropped = append(tx.dropped, object.Blob)
		objects.Delete(tx, bucket+"/"+key)
	}
}

// DeletePrefix removes the objects under a prefix, and counts them.
func (tx *Tx) DeletePrefix(bucket, prefix string) (deleted int) {
	for object := range tx.Objects(bucket, prefix, "") {
		tx.DeleteObject(bucket, object.Key)
		deleted++
	}
	return deleted
}
