package cloudflare

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/cloudflare/cloudflare-go/v7/option"
	"github.com/cloudflare/cloudflare-go/v7/r2"

	"terraform-provider-lakehouse/internal/transport"
)

var (
	// BucketName matches the names that R2 accepts.
	BucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{1,61}[a-z0-9]$`)
	// LocationHints are the regions that a new bucket can ask for.
	LocationHints = []string{"apac", "eeur", "enam", "oc", "weur", "wnam"}
	// StorageClasses are the classes of new objects; the first is the default.
	StorageClasses = []string{"Standard", "InfrequentAccess"}
)

// Bucket is an R2 bucket in the default jurisdiction, the only one that has catalogs.
type Bucket struct {
	Name         string `json:"name"`
	Location     string `json:"location"`
	StorageClass string `json:"storage_class"`
	CreatedAt    string `json:"creation_date"`
}

// BucketSpec describes a new bucket.
type BucketSpec struct {
	Name         string `json:"name"`
	LocationHint string `json:"locationHint,omitempty"`
	StorageClass string `json:"storageClass,omitempty"`
}

// Bucket reads a bucket.
func (c *Client) Bucket(ctx context.Context, name string) (Bucket, error) {
	var r reply[Bucket]
	_, err := c.buckets.Get(ctx, name, c.in, r.into())
	return r.take(err, codeNoBucket)
}

// Buckets lists the account's buckets.
func (c *Client) Buckets(ctx context.Context) ([]Bucket, error) {
	params := r2.BucketListParams{AccountID: c.in.AccountID}
	var all []Bucket
	for {
		var r reply[struct{ Buckets []Bucket }]
		_, err := c.buckets.List(ctx, params, option.WithQuery("per_page", "1000"), r.into())
		page, err := r.take(err)
		if err != nil {
			return nil, err
		}
		all = append(all, page.Buckets...)
		if r.Page.Cursor == "" || len(page.Buckets) == 0 {
			return all, nil
		}
		params.Cursor.Value, params.Cursor.Present = r.Page.Cursor, true
	}
}

// CreateBucket creates a bucket and never adopts one: it fails with ErrExists if
// the name is taken, and with ErrMayExist if it could not learn the outcome.
func (c *Client) CreateBucket(ctx context.Context, spec BucketSpec) (Bucket, error) {
	// Knowing that the name was free is what makes a bucket found after a lost reply ours.
	if _, err := c.Bucket(ctx, spec.Name); err == nil {
		return Bucket{}, ErrExists
	} else if !isNotFound(err) {
		return Bucket{}, err
	}
	once, resent := sendOnce(ctx)
	for attempt := 0; ; attempt++ {
		var r reply[Bucket]
		_, err := c.buckets.New(once, r2.BucketNewParams{AccountID: c.in.AccountID}, jsonBody(spec), r.into())
		bucket, err := r.take(err)
		taken := refusedWith(err, codeBucketExists, codeBucketExistsS3)
		switch {
		case err == nil:
			// A refresh right after would take "not found" for a deletion. The bucket exists however this wait ends.
			_ = await(ctx, bucketLag, "bucket "+spec.Name+" is not visible yet", isNotFound, func() error {
				_, err := c.Bucket(ctx, spec.Name)
				return err
			})
			return bucket, nil
		case taken && attempt == 0 && !resent():
			return Bucket{}, ErrExists
		case !taken && refusal(err) != nil:
			return Bucket{}, err
		}
		bucket, lookErr := c.Bucket(ctx, spec.Name)
		if lookErr == nil {
			return bucket, nil
		}
		if !isNotFound(lookErr) || attempt+1 == transport.MaxAttempts || transport.Backoff(ctx, attempt, err.Error()) != nil {
			return Bucket{}, fmt.Errorf("%w; %w", err, ErrMayExist)
		}
	}
}

// SetStorageClass sets the class of the bucket's new objects.
func (c *Client) SetStorageClass(ctx context.Context, name, class string) error {
	_, err := c.buckets.Edit(ctx, name, r2.BucketEditParams{AccountID: c.in.AccountID}, option.WithHeader("cf-r2-storage-class", class))
	return err
}

// HasObjects reports whether the bucket holds anything.
func (c *Client) HasObjects(ctx context.Context, name string) (bool, error) {
	params := r2.BucketObjectListParams{AccountID: c.in.AccountID}
	page, err := c.buckets.Objects.List(ctx, name, params, option.WithQuery("per_page", "1"))
	if err != nil {
		return false, markNotFound(err, codeNoBucket)
	}
	return len(page.Result) > 0, nil
}

// DeleteBucket deletes an empty bucket, or fails with ErrNotEmpty. A missing one is no error.
func (c *Client) DeleteBucket(ctx context.Context, name string) error {
	_, err := c.buckets.Delete(ctx, name, r2.BucketDeleteParams{AccountID: c.in.AccountID})
	return IgnoreNotFound(markNotFound(err, codeNoBucket))
}

type bucketJob struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

var errJobRunning = errors.New("the job that empties the bucket is still running")

// EmptyBucket deletes every object in the bucket, and returns when they are gone.
func (c *Client) EmptyBucket(ctx context.Context, name string) error {
	everything := r2.BucketJobNewParamsBodyR2CreatePrefixDeleteJobRequest{}
	everything.JobType.Value, everything.JobType.Present = "prefixDelete", true
	everything.Prefix.Present = true

	var job bucketJob
	running := func(err error) bool { return errors.Is(err, errJobRunning) }
	return await(ctx, time.Duration(math.MaxInt64), "emptying bucket "+name, running, func() (err error) {
		var r reply[bucketJob]
		if job.ID == "" {
			_, err = c.buckets.Jobs.New(ctx, name, r2.BucketJobNewParams{AccountID: c.in.AccountID, Body: everything}, r.into())
		} else {
			_, err = c.buckets.Jobs.Get(ctx, name, job.ID, r2.BucketJobGetParams{AccountID: c.in.AccountID}, r.into())
		}
		if job, err = r.take(err); err != nil {
			return err
		}
		switch job.Status {
		case "COMPLETED":
			return nil
		case "ENQUEUED", "RUNNING":
			return errJobRunning
		}
		return fmt.Errorf("job %s, which empties the bucket, ended as %q; a bucket lock may protect its objects", job.ID, job.Status)
	})
}
