package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awscredentials "github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// The storage settings of the REST specification, and Java's for Google.
const (
	s3EndpointKey     = "s3.endpoint"
	s3AccessKeyIDKey  = "s3.access-key-id"
	s3SecretKey       = "s3.secret-access-key"
	s3SessionTokenKey = "s3.session-token"
	googleEndpointKey = "gcs.service.host"
	googleTokenKey    = "gcs.oauth2.token"
)

const googleEndpoint = "https://storage.googleapis.com"

// storageSettings are what the catalog says about one location.
type storageSettings struct {
	values map[string]string
	// echoed are the endpoints that were set aside because a table property names them too.
	echoed map[string]bool
}

func (s *Storage) settingsFor(location string) storageSettings {
	vended, server := s.table.reply.vended, s.table.client.server
	var scoped map[string]string
	longest := -1
	for _, credential := range vended.Credentials {
		if strings.HasPrefix(plainScheme(location), plainScheme(credential.Prefix)) && len(credential.Prefix) > longest {
			scoped, longest = credential.Config, len(credential.Prefix)
		}
	}

	settings := storageSettings{values: map[string]string{}, echoed: map[string]bool{}}
	settings.overlay(server.Defaults)
	settings.overlay(server.Overrides)
	// Some catalogs copy a table's properties into its settings, which would let whoever can set one choose where credentials go.
	properties := s.table.Metadata.Properties()
	for _, layer := range []map[string]string{vended.Config, scoped} {
		layer = maps.Clone(layer)
		for _, key := range []string{s3EndpointKey, googleEndpointKey} {
			if property, set := properties[key]; set && layer[key] != "" && strings.TrimRight(layer[key], "/") == strings.TrimRight(strings.TrimSpace(property), "/") {
				delete(layer, key)
				settings.echoed[key] = true
			}
		}
		settings.overlay(layer)
	}
	return settings
}

func plainScheme(location string) string {
	if scheme, rest, _ := strings.Cut(location, "://"); scheme == "s3a" || scheme == "s3n" {
		return "s3://" + rest
	}
	return location
}

// overlay takes keys as a set, so that one layer's session token never joins another's key.
func (s storageSettings) overlay(layer map[string]string) {
	if layer[s3AccessKeyIDKey] != "" {
		delete(s.values, s3SessionTokenKey)
	}
	maps.Copy(s.values, layer)
}

// endpoint fails rather than send credentials that are meant for an echoed endpoint to the public cloud.
func (s storageSettings) endpoint(key, fallback string) (string, error) {
	endpoint := cmp.Or(s.values[key], fallback)
	if endpoint == "" && s.echoed[key] {
		return "", fmt.Errorf("the only storage endpoint known is the table's property %s, and a table property never chooses where credentials are sent", key)
	}
	return endpoint, nil
}

func (s *Storage) s3Access(_ context.Context, settings storageSettings) (s3.Options, error) {
	pool, vended := s.table.client.pool, settings.values
	given := pool.config.S3
	options := s3.Options{
		Region:     cmp.Or(given.Region, vended["s3.region"], vended["client.region"], cmp.Or(pool.config.SigV4, &SigV4{}).Region, "us-east-1"),
		HTTPClient: smithyhttp.ClientDoFunc(pool.config.Transport.RoundTrip),
	}
	endpoint := given.Endpoint
	if endpoint == "" {
		var err error
		if endpoint, err = settings.endpoint(s3EndpointKey, s.defaultEndpoint); err != nil {
			return options, fmt.Errorf("%w. If it is right, repeat it in the provider block:\n\n  s3 = { endpoint = \"https://...\" }", err)
		}
	}
	if endpoint != "" {
		options.BaseEndpoint, options.UsePathStyle = &endpoint, vended["s3.path-style-access"] != "false" && vended["s3.force-virtual-addressing"] != "true"
	}
	options.UsePathStyle = *cmp.Or(given.PathStyle, &options.UsePathStyle)

	switch {
	case vended[s3AccessKeyIDKey] != "":
		options.Credentials = awscredentials.NewStaticCredentialsProvider(vended[s3AccessKeyIDKey], vended[s3SecretKey], vended[s3SessionTokenKey])
	case given.AccessKeyID != "":
		options.Credentials = awscredentials.NewStaticCredentialsProvider(given.AccessKeyID, given.SecretAccessKey, given.SessionToken)
	case pool.config.SigV4 != nil && (endpoint == "" || given.Endpoint != ""):
		config, err := pool.credentials.aws()
		options.Credentials = config.Credentials
		return options, err
	case given.Endpoint != "":
		options.Credentials = aws.AnonymousCredentials{}
	default:
		return options, errors.New("the catalog vends no storage credentials for it. On Cloudflare, give the token object read access to the bucket. " +
			"Otherwise set keys in the provider block:\n\n  s3 = { endpoint = \"https://...\", access_key_id = var.key_id, secret_access_key = var.secret }")
	}
	return options, nil
}

func (s *Storage) googleAccess(ctx context.Context, settings storageSettings) (s3.Options, error) {
	pool := s.table.client.pool
	endpoint, err := settings.endpoint(googleEndpointKey, "")
	if err != nil {
		return s3.Options{}, err
	}
	token := settings.values[googleTokenKey]
	if token == "" && pool.config.Google == nil {
		return s3.Options{}, errors.New("the catalog vends no token for Google Cloud Storage. To use application default credentials, add to the provider's rest argument:\n\n  google = {}")
	}
	if token == "" {
		token, err = pool.credentials.bearer(ctx, "")
	}
	return s3.Options{
		Region: "auto", BaseEndpoint: new(cmp.Or(endpoint, googleEndpoint)), UsePathStyle: true, Credentials: aws.AnonymousCredentials{},
		HTTPClient: smithyhttp.ClientDoFunc(func(req *http.Request) (*http.Response, error) {
			req.Header.Set("Authorization", "Bearer "+token)
			// The SDK names the operation in a parameter that only S3 knows.
			req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery, "x-id=GetObject")
			return pool.config.Transport.RoundTrip(req)
		}),
	}, err
}
