// Package faults fails each request of an operation in turn. That takes too many runs for
// a CLI, so it drives the provider's protocol server in process, as Terraform would.
package faults

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/provider"
	"terraform-provider-lakehouse/internal/sandbox"
)

// Instance is one resource with its state. Each of its plans and applies gets a new provider, as with a CLI.
type Instance struct {
	// RequestTimeout is the provider's request_timeout.
	RequestTimeout string
	// Tainted is set by a create that failed after saving state.
	Tainted bool

	t        testing.TB
	box      *acctest.Sandbox
	typeName string
	schema   *tfprotov6.Schema
	state    cty.Value
	private  []byte
	identity *tfprotov6.ResourceIdentityData
}

// NewInstance returns a resource that has not been created.
func NewInstance(t testing.TB, box *acctest.Sandbox, typeName string) *Instance {
	t.Helper()
	schema := schemas().ResourceSchemas[typeName]
	require.NotNil(t, schema, typeName)
	return &Instance{RequestTimeout: "60s", t: t, box: box, typeName: typeName, schema: schema, state: cty.NullVal(typeOf(schema))}
}

// Exists reports whether the resource is in state.
func (i *Instance) Exists() bool { return !i.state.IsNull() }

// Get picks from the state, as Workspace.Resource does.
func (i *Instance) Get(path string) acctest.JSON {
	encoded, err := ctyjson.Marshal(i.state, typeOf(i.schema))
	require.NoError(i.t, err)
	return gjson.GetBytes(encoded, path)
}

func (i *Instance) start() tfprotov6.ProviderServer {
	server := provider.New("test")
	config := parseBody(i.t, schemas().Provider, fmt.Sprintf("account_id = %q\napi_token = %q\nrequest_timeout = %q\nendpoints = { api = %q, catalog = %q, s3 = %q }",
		sandbox.AccountID, i.box.Token, i.RequestTimeout, i.box.APIURL, i.box.CatalogURL, i.box.S3URL))
	resp, err := server.ConfigureProvider(i.t.Context(), &tfprotov6.ConfigureProviderRequest{Config: encode(i.t, schemas().Provider, config)})
	require.NoError(i.t, err)
	require.NoError(i.t, failure(resp.Diagnostics))
	return server
}

func failure(diagnostics []*tfprotov6.Diagnostic) error {
	var problems []error
	for _, d := range diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			problems = append(problems, fmt.Errorf("%s: %s", d.Summary, d.Detail))
		}
	}
	return errors.Join(problems...)
}

// Import puts an existing object into the state.
func (i *Instance) Import(id string) {
	server := i.start()
	resp, err := server.ImportResourceState(i.t.Context(), &tfprotov6.ImportResourceStateRequest{TypeName: i.typeName, ID: id})
	require.NoError(i.t, err)
	require.NoError(i.t, failure(resp.Diagnostics))
	imported := resp.ImportedResources[0]
	i.save(imported.State, imported.Private, imported.Identity)
	require.NoError(i.t, i.refresh(server))
}

// Plan is a change that has been planned.
type Plan struct {
	Empty   bool
	config  cty.Value
	planned cty.Value
	replace bool
}

// Plan refreshes, and plans for a resource block's body, which may hold only literals. An empty body plans a destroy.
func (i *Instance) Plan(body string) (*Plan, error) {
	server := i.start()
	if err := i.refresh(server); err != nil {
		return nil, err
	}
	plan := &Plan{config: cty.NullVal(typeOf(i.schema)), replace: i.Tainted}
	if body != "" {
		plan.config = parseBody(i.t, i.schema, body)
	}
	if plan.replace || !i.Exists() && body == "" {
		plan.Empty = !plan.replace
		return plan, nil
	}
	resp, err := i.plan(server, plan.config)
	if err != nil {
		return nil, err
	}
	plan.planned, plan.replace = decode(i.t, i.schema, resp.PlannedState), i.Exists() && len(resp.RequiresReplace) > 0
	plan.Empty = plan.planned.RawEquals(i.state)
	return plan, nil
}

func (i *Instance) refresh(server tfprotov6.ProviderServer) error {
	if !i.Exists() {
		return nil
	}
	resp, err := server.ReadResource(i.t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName: i.typeName, CurrentState: encode(i.t, i.schema, i.state), Private: i.private, CurrentIdentity: i.identity,
	})
	require.NoError(i.t, err)
	if err := failure(resp.Diagnostics); err != nil {
		return err
	}
	i.save(resp.NewState, resp.Private, resp.NewIdentity)
	return nil
}

func (i *Instance) save(state *tfprotov6.DynamicValue, private []byte, identity *tfprotov6.ResourceIdentityData) {
	if i.state, i.private, i.identity = decode(i.t, i.schema, state), private, identity; !i.Exists() {
		i.private, i.identity, i.Tainted = nil, nil, false
	}
}

func (i *Instance) plan(server tfprotov6.ProviderServer, config cty.Value) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := server.PlanResourceChange(i.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: i.typeName, Config: encode(i.t, i.schema, config), PriorState: encode(i.t, i.schema, i.state),
		ProposedNewState: encode(i.t, i.schema, propose(i.schema.Block.Attributes, i.state, config)), PriorPrivate: i.private, PriorIdentity: i.identity,
	})
	require.NoError(i.t, err)
	return resp, failure(resp.Diagnostics)
}

// Apply plans and applies, like the command.
func (i *Instance) Apply(body string) error {
	plan, err := i.Plan(body)
	if err != nil {
		return err
	}
	return i.ApplyPlan(plan)
}

// ApplyPlan applies a saved plan. Like Terraform, it plans again first, and fails the test if the provider departs from a plan.
func (i *Instance) ApplyPlan(plan *Plan) error {
	if plan.Empty {
		return nil
	}
	server := i.start()
	if plan.replace {
		if err := i.change(server, cty.NullVal(typeOf(i.schema)), cty.NilVal); err != nil || plan.config.IsNull() {
			return err
		}
		return i.change(server, plan.config, cty.NilVal)
	}
	return i.change(server, plan.config, plan.planned)
}

func (i *Instance) change(server tfprotov6.ProviderServer, config, shown cty.Value) error {
	plan := &tfprotov6.PlanResourceChangeResponse{PlannedState: encode(i.t, i.schema, config), PlannedPrivate: i.private, PlannedIdentity: i.identity}
	if !config.IsNull() {
		var err error
		if plan, err = i.plan(server, config); err != nil {
			return err
		}
	}
	planned, creating := decode(i.t, i.schema, plan.PlannedState), !i.Exists()
	if shown != cty.NilVal {
		require.Empty(i.t, departures(shown, planned), "the final plan is not the one that was shown")
	}
	resp, err := server.ApplyResourceChange(i.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: i.typeName, Config: encode(i.t, i.schema, config), PriorState: encode(i.t, i.schema, i.state),
		PlannedState: plan.PlannedState, PlannedPrivate: plan.PlannedPrivate, PlannedIdentity: plan.PlannedIdentity,
	})
	require.NoError(i.t, err)
	err = failure(resp.Diagnostics)
	if err == nil || resp.NewState != nil && !decode(i.t, i.schema, resp.NewState).IsNull() {
		i.save(resp.NewState, resp.Private, resp.NewIdentity)
		i.state = cty.UnknownAsNull(i.state)
	}
	if err == nil {
		require.Empty(i.t, departures(planned, i.state), "the result is not what was planned")
	}
	i.Tainted = i.Exists() && (i.Tainted || creating && err != nil)
	return err
}
