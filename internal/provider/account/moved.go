package account

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-lakehouse/internal/cloudflare"
	"terraform-provider-lakehouse/internal/provider/session"
)

// movedFrom accepts a moved block from a resource of Cloudflare's provider. Its state is read
// as JSON rather than against a schema, since each release of that provider adds attributes.
func movedFrom[Source any](sourceType string, move func(context.Context, Source, *resource.MoveStateResponse) error) []resource.StateMover {
	return []resource.StateMover{{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		// OpenTofu gives a bare name where Terraform gives the provider's address.
		if req.SourceTypeName != sourceType || path.Base(req.SourceProviderAddress) != "cloudflare" {
			return
		}
		var source Source
		err := json.Unmarshal(req.SourceRawState.JSON, &source)
		if err == nil {
			err = move(ctx, source, resp)
		}
		session.Failed(&resp.Diagnostics, "Cannot move this "+sourceType, err)
	}}}
}

type officialBucket struct {
	cloudflare.Bucket
	AccountID    string `json:"account_id"`
	Jurisdiction string `json:"jurisdiction"`
}

func (r *bucketResource) MoveState(context.Context) []resource.StateMover {
	return movedFrom("cloudflare_r2_bucket", func(ctx context.Context, source officialBucket, resp *resource.MoveStateResponse) error {
		if cmp.Or(source.Jurisdiction, "default") != "default" {
			return fmt.Errorf("bucket %s is in the jurisdiction %q. %s", source.Name, source.Jurisdiction, onlyDefaultJurisdiction)
		}
		r.name(ctx, &resp.TargetState, resp.TargetIdentity, &resp.Diagnostics, source.Name)
		resp.Diagnostics.Append(fill(ctx, &resp.TargetState, func(m *bucketModel) { m.describe(source.AccountID, source.Bucket) })...)
		return nil
	})
}

type officialCatalog struct {
	AccountID string `json:"account_id"`
	Bucket    string `json:"bucket_name"`
	Status    string `json:"status"`
}

func (r *catalogResource) MoveState(context.Context) []resource.StateMover {
	return movedFrom("cloudflare_r2_data_catalog", func(ctx context.Context, source officialCatalog, resp *resource.MoveStateResponse) error {
		r.name(ctx, &resp.TargetState, resp.TargetIdentity, &resp.Diagnostics, source.Bucket)
		resp.Diagnostics.Append(fill(ctx, &resp.TargetState, func(m *catalogModel) {
			// The framework gives a mover no session. The refresh that follows corrects the address if it is another.
			m.describe(&session.Session{Settings: session.Settings{CatalogBaseURL: session.DefaultCatalogBaseURL}}, source.AccountID, source.Status != catalogInactive)
		})...)
		return nil
	})
}

type officialToken struct {
	cloudflare.Token
	AccountID string           `json:"account_id"`
	Policies  []officialPolicy `json:"policies"`
}

type officialPolicy cloudflare.Policy

// UnmarshalJSON takes resources as a JSON string, or as the map that early versions of the state had.
func (p *officialPolicy) UnmarshalJSON(data []byte) error {
	var stored struct {
		cloudflare.Policy
		Resources json.RawMessage `json:"resources"`
	}
	err := json.Unmarshal(data, &stored)
	var text string
	if json.Unmarshal(stored.Resources, &text) == nil {
		stored.Resources = []byte(text)
	}
	*p = officialPolicy(stored.Policy)
	return errors.Join(err, json.Unmarshal(stored.Resources, &p.Resources))
}

func (r *tokenResource) MoveState(context.Context) []resource.StateMover {
	fromAccountToken := movedFrom("cloudflare_account_token", func(ctx context.Context, source officialToken, resp *resource.MoveStateResponse) error {
		token := source.Token
		for _, policy := range source.Policies {
			token.Policies = append(token.Policies, cloudflare.Policy(policy))
		}
		if err := adoptable(source.AccountID, token); err != nil {
			return err
		}
		r.name(ctx, &resp.TargetState, resp.TargetIdentity, &resp.Diagnostics, token.ID)
		resp.Diagnostics.Append(fill(ctx, &resp.TargetState, func(m *tokenModel) {
			m.Value = session.OptionalString(token.Value)
			m.describe(new(session.Session), source.AccountID, token)
		})...)
		return nil
	})
	fromUserToken := movedFrom("cloudflare_api_token", func(context.Context, struct{}, *resource.MoveStateResponse) error {
		return errors.New("it belongs to a user, and a lakehouse_token belongs to the account. Create a new lakehouse_token and hand its value out instead")
	})
	return append(fromAccountToken, fromUserToken...)
}
