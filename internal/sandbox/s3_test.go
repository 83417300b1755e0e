package sandbox_test

import (
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
)

func s3Client(box *acctest.Sandbox, keyID, secret string) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint: &box.S3URL, Region: "auto", UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(keyID, secret, ""),
	})
}

func put(t *testing.T, client *s3.Client, bucket, key string) error {
	t.Helper()
	_, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(key)})
	return err
}

func get(t *testing.T, client *s3.Client, input s3.GetObjectInput) (string, error) {
	t.Helper()
	object, err := client.GetObject(t.Context(), &input)
	if err != nil {
		return "", err
	}
	defer object.Body.Close()
	content, err := io.ReadAll(object.Body)
	return string(content), err
}

func TestObjects(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	keys, bucket := box.NewCatalog("lake").S3, aws.String("lake")
	client := s3Client(box, keys.AccessKeyID, keys.SecretAccessKey)

	all := []string{"../up", "a", "a/1", "a/2", "a/b/3", "ab", "b//c", "day=2026-01-01/x y+z%20", "ü/*~"}
	for _, key := range all {
		require.NoError(t, put(t, client, "lake", key))
		content, err := get(t, client, s3.GetObjectInput{Bucket: bucket, Key: &key})
		require.NoError(t, err)
		assert.Equal(t, key, content)
	}

	list := func(prefix, delimiter string) (entries []string) {
		pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: bucket, Prefix: &prefix, Delimiter: &delimiter, MaxKeys: aws.Int32(1)})
		for pages.HasMorePages() {
			page, err := pages.NextPage(t.Context())
			require.NoError(t, err)
			for _, object := range page.Contents {
				entries = append(entries, *object.Key)
			}
			for _, folder := range page.CommonPrefixes {
				entries = append(entries, *folder.Prefix)
			}
		}
		return entries
	}
	assert.Equal(t, all, list("", ""))
	assert.Equal(t, []string{"a", "a/", "ab"}, list("a", "/"))
	assert.Equal(t, []string{"a/1", "a/2", "a/b/"}, list("a/", "/"))

	part, err := get(t, client, s3.GetObjectInput{Bucket: bucket, Key: aws.String("a/b/3"), Range: aws.String("bytes=-3")})
	require.NoError(t, err)
	assert.Equal(t, "b/3", part)

	_, err = client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: bucket, Key: aws.String("a"), IfNoneMatch: aws.String("*"), Body: strings.NewReader("new")})
	require.ErrorContains(t, err, "PreconditionFailed")
	_, err = client.CopyObject(t.Context(), &s3.CopyObjectInput{Bucket: bucket, Key: aws.String("copy"), CopySource: aws.String("lake/a")})
	require.NoError(t, err)
	_, err = client.DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: bucket, Key: aws.String("a")})
	require.NoError(t, err)
	_, err = get(t, client, s3.GetObjectInput{Bucket: bucket, Key: aws.String("a")})
	require.ErrorContains(t, err, "NoSuchKey")
	content, err := box.GetObject("lake", "copy")
	require.NoError(t, err)
	assert.Equal(t, "a", string(content))

	require.ErrorContains(t, put(t, client, "absent", "a"), "NoSuchBucket")
	require.ErrorContains(t, put(t, s3Client(box, keys.AccessKeyID, "mistyped"), "lake", "a"), "SignatureDoesNotMatch")
	assert.Equal(t, 401, acctest.HTTP(t, "", "GET", box.S3URL+"/lake/ab", "").Status)
}

func TestReadsSurviveOverwrites(t *testing.T) {
	t.Parallel()
	box := acctest.NewSandbox(t)
	box.NewCatalog("lake")
	require.NoError(t, box.PutObject("lake", "key", []byte("content")))
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 300 {
				assert.NoError(t, box.PutObject("lake", "key", []byte("content")))
				content, err := box.GetObject("lake", "key")
				assert.NoError(t, err)
				assert.Equal(t, "content", string(content))
			}
		})
	}
	clients.Wait()
}
