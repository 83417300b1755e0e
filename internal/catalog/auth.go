package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"sync"

	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/google"

	"terraform-provider-lakehouse/internal/transport"
)

// OAuth2 is the client credentials flow.
type OAuth2 struct{ ClientID, ClientSecret, ServerURI, Scope string }

// SigV4 signs requests with the AWS default credentials.
type SigV4 struct{ Region, Service string }

// Google uses application default credentials.
type Google struct {
	Scopes []string
	// Project is billed for the requests; empty means that of the credentials.
	Project string
}

const googleProjectHeader = "X-Goog-User-Project"

// credentials are found on first use, and shared by a pool's catalogs.
type credentials struct {
	config Config
	// aws and google must only be called if the configuration asks for them.
	aws    func() (aws.Config, error)
	google func() (*google.Credentials, error)

	mu     sync.Mutex
	issued *oauth2.Token
}

func newCredentials(config Config) *credentials {
	c := &credentials{config: config}
	c.aws = sync.OnceValues(func() (aws.Config, error) {
		return awsconfig.LoadDefaultConfig(context.Background(), awsconfig.WithRegion(config.SigV4.Region))
	})
	c.google = sync.OnceValues(func() (*google.Credentials, error) {
		return google.FindDefaultCredentials(c.tokenContext(context.Background()), config.Google.Scopes...)
	})
	return c
}

func (c *credentials) tokenContext(ctx context.Context) context.Context {
	return context.WithValue(transport.Repeatable(ctx), oauth2.HTTPClient, &http.Client{Transport: c.config.Transport})
}

// options gives iceberg-go the headers, and the signer if there is one. Bearer tokens are added below it.
func (c *credentials) options(ctx context.Context) ([]rest.Option, error) {
	headers := map[string]string{}
	for name, value := range c.config.Headers {
		headers[http.CanonicalHeaderKey(name)] = value
	}
	switch {
	case c.config.SigV4 != nil:
		config, err := c.aws()
		if err == nil {
			_, err = config.Credentials.Retrieve(ctx)
		}
		if err != nil {
			return nil, fmt.Errorf("rest.sigv4 needs AWS credentials, as from AWS_PROFILE or AWS_ACCESS_KEY_ID: %w", err)
		}
		return []rest.Option{rest.WithHeaders(headers), rest.WithAwsConfig(config), rest.WithSigV4RegionSvc(c.config.SigV4.Region, c.config.SigV4.Service)}, nil
	case c.config.Google != nil:
		project, err := c.googleProject()
		if err != nil {
			return nil, err
		}
		given := headers
		if headers = (map[string]string{}); project != "" {
			headers[googleProjectHeader] = project
		}
		maps.Copy(headers, given)
	}
	return []rest.Option{rest.WithHeaders(headers)}, nil
}

func (c *credentials) googleProject() (string, error) {
	found, err := c.google()
	if err != nil {
		return "", fmt.Errorf("rest.google needs application default credentials, as from GOOGLE_APPLICATION_CREDENTIALS: %w", err)
	}
	var file struct {
		QuotaProject string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(found.JSON, &file) // credentials from the metadata server have no file
	return cmp.Or(c.config.Google.Project, file.QuotaProject, found.ProjectID), nil
}

// bearer returns a valid token, or "" if the catalog takes none. It never returns an OAuth2 token that was rejected.
func (c *credentials) bearer(ctx context.Context, rejected string) (string, error) {
	switch {
	case c.config.OAuth2 != nil:
		return c.oauth2Token(ctx, rejected)
	case c.config.Google != nil:
		found, err := c.google()
		if err != nil {
			return "", err
		}
		token, err := found.TokenSource.Token()
		if err != nil {
			return "", fmt.Errorf("getting a token for rest.google: %w", err)
		}
		return token.AccessToken, nil
	default:
		return c.config.Token, nil
	}
}

func (c *credentials) oauth2Token(ctx context.Context, rejected string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.issued.Valid() && c.issued.AccessToken != rejected {
		return c.issued.AccessToken, nil
	}
	o := c.config.OAuth2
	flow := clientcredentials.Config{
		ClientID: o.ClientID, ClientSecret: o.ClientSecret, TokenURL: o.ServerURI,
		Scopes: []string{o.Scope}, AuthStyle: oauth2.AuthStyleInParams,
	}
	token, err := flow.Token(transport.WithSecret(c.tokenContext(ctx), o.ClientSecret))
	if err != nil {
		return "", fmt.Errorf("getting a token from %s; check client_id, client_secret and scope in rest.oauth2: %w", o.ServerURI, err)
	}
	c.issued = token
	return token.AccessToken, nil
}
