package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"terraform-provider-lakehouse/internal/transport"
)

// Storage reads a table's files from S3, or from Google Cloud Storage through its S3-compatible API.
type Storage struct {
	table           *Table
	defaultEndpoint string
}

// Storage makes no request. defaultEndpoint serves s3:// when neither the user nor the catalog names one; empty means AWS.
func (t *Table) Storage(defaultEndpoint string) *Storage {
	return &Storage{table: t, defaultEndpoint: defaultEndpoint}
}

// objectURL is not parsed as a URL: a key holds %, ? and # as they are.
var objectURL = regexp.MustCompile(`(?s)^((s3[an]?|gs)://([a-zA-Z0-9][a-zA-Z0-9._-]*)/)(.*)$`)

type object struct {
	// root is the location without the key.
	root, bucket, key string
	client            *s3.Client
}

func (s *Storage) open(ctx context.Context, location string) (object, error) {
	parts := objectURL.FindStringSubmatch(location)
	if parts == nil {
		return object{}, errors.New("only s3:// and gs:// locations can be read")
	}
	access := s.s3Access
	if parts[2] == "gs" {
		access = s.googleAccess
	}
	options, err := access(ctx, s.settingsFor(location))
	if err != nil {
		return object{}, err
	}
	// The transport retries, and a reply's checksum would cost a second pass over it.
	options.Retryer, options.ResponseChecksumValidation = aws.NopRetryer{}, aws.ResponseChecksumValidationWhenRequired
	return object{root: parts[1], bucket: parts[3], key: parts[4], client: s3.New(options)}, nil
}

// Read returns a whole file, or an error if it is larger than maxBytes.
func (s *Storage) Read(ctx context.Context, location string, maxBytes int64) ([]byte, error) {
	o, err := s.open(ctx, location)
	if err != nil {
		return nil, err
	}
	reply, err := o.client.GetObject(transport.WithReplyLimit(ctx, maxBytes), &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key})
	if err != nil {
		return nil, explainStorage(err)
	}
	raw, _ := awsmiddleware.GetRawResponse(reply.ResultMetadata).(*smithyhttp.Response)
	return transport.Body(raw.Response), reply.Body.Close()
}

// List calls found, until it returns false, with each location that starts with prefix and sorts above after, which may be empty.
// It costs one request for each thousand.
func (s *Storage) List(ctx context.Context, prefix, after string, found func(location string) bool) error {
	o, err := s.open(ctx, prefix)
	if err != nil {
		return err
	}
	input := &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &o.key}
	if after != "" {
		input.StartAfter = new(strings.TrimPrefix(after, o.root))
	}
	pages := s3.NewListObjectsV2Paginator(o.client, input, func(options *s3.ListObjectsV2PaginatorOptions) { options.StopOnDuplicateToken = true })
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return explainStorage(err)
		}
		for _, listed := range page.Contents {
			if !found(o.root + aws.ToString(listed.Key)) {
				return nil
			}
		}
		if page.IsTruncated == nil || *page.IsTruncated && !pages.HasMorePages() {
			return errors.New("storage did not give a whole listing")
		}
	}
	return nil
}

// explainStorage drops the SDK's wrapping, and the message of a refusal, which can quote the signed request.
func explainStorage(err error) error {
	if failed, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		return failed.Err
	}
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || reply.HTTPStatusCode() < http.StatusMultipleChoices {
		return err
	}
	answer := fmt.Sprintf("HTTP %d", reply.HTTPStatusCode())
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		answer = strings.TrimSpace(fmt.Sprintf("%s %.60s", answer, refusal.ErrorCode()))
	}
	switch reply.HTTPStatusCode() {
	case http.StatusNotFound:
		return fmt.Errorf("it is missing from storage (%s)", answer)
	case http.StatusMovedPermanently:
		return fmt.Errorf("storage answered %s: set the bucket's region in the provider's s3 argument", answer)
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("storage refused access (%s). The credentials that the catalog vends, or else those in the provider's s3 argument, "+
			"must be able to read and list the table's bucket; on Cloudflare the token needs object read access to it", answer)
	}
	return fmt.Errorf("storage answered %s", answer)
}
