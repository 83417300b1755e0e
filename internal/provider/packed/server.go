package packed

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Server is all that the framework serves of this provider.
type Server interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

type server struct {
	Server
	typeName string
}

// Around packs the large attributes of one resource type.
func Around(inner Server, typeName string) Server { return server{inner, typeName} }

// serve packs a request's objects, and unpacks the one that comes back.
func serve[Request, Response any](ctx context.Context, packs bool, call func(context.Context, *Request) (*Response, error), req *Request,
	result func(*Response) *tfprotov6.DynamicValue, objects ...*tfprotov6.DynamicValue,
) (*Response, error) {
	if !packs {
		return call(ctx, req)
	}
	if err := rewrite(wrapping.pack, objects...); err != nil {
		return nil, err
	}
	resp, err := call(ctx, req)
	if err != nil || result == nil {
		return resp, err
	}
	return resp, rewrite(wrapping.unpack, result(resp))
}

func (s server) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return serve(ctx, req.TypeName == s.typeName, s.Server.ValidateResourceConfig, req, nil, req.Config)
}

func (s server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	result := func(resp *tfprotov6.ReadResourceResponse) *tfprotov6.DynamicValue { return resp.NewState }
	return serve(ctx, req.TypeName == s.typeName, s.Server.ReadResource, req, result, req.CurrentState)
}

func (s server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	result := func(resp *tfprotov6.PlanResourceChangeResponse) *tfprotov6.DynamicValue { return resp.PlannedState }
	return serve(ctx, req.TypeName == s.typeName, s.Server.PlanResourceChange, req, result, req.Config, req.PriorState, req.ProposedNewState)
}

func (s server) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	result := func(resp *tfprotov6.ApplyResourceChangeResponse) *tfprotov6.DynamicValue { return resp.NewState }
	return serve(ctx, req.TypeName == s.typeName, s.Server.ApplyResourceChange, req, result, req.Config, req.PriorState, req.PlannedState)
}
