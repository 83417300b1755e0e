package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/tabledef"
)

// Parses validates a string with the parser that will later read it. It quotes the value, so it is not for secrets.
func Parses[T any](what string, parse func(string) (T, error)) validator.String {
	return parser{what, func(text string) error {
		_, err := parse(text)
		return err
	}}
}

type parser struct {
	what  string
	check func(string) error
}

func (p parser) Description(context.Context) string             { return "must be a valid " + p.what }
func (p parser) MarkdownDescription(ctx context.Context) string { return p.Description(ctx) }

func (p parser) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if !Known(req.ConfigValue) {
		return
	}
	if err := p.check(req.ConfigValue.ValueString()); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+p.what, Sentence(fmt.Sprintf("%s = %s: %s", req.Path, req.ConfigValue, err)))
	}
}

// The validators of the arguments that many types have.
var (
	ValidDuration  = Parses("duration", ParseDuration)
	ValidTime      = Parses("time", ParseTime)
	ValidNamespace = Parses("namespace", ParseNamespace)
	ValidName      = parser{"name", catalog.CheckName}
)

// ParseNamespace reads a dotted namespace.
func ParseNamespace(text string) ([]string, error) {
	levels, err := tabledef.ParsePath(text)
	if err != nil {
		return nil, err
	}
	return levels, catalog.CheckNamespace(levels)
}

// Ident reads a table's or view's `namespace` and name.
func Ident(namespace, name types.String) (catalog.Ident, error) {
	levels, err := ParseNamespace(namespace.ValueString())
	if err == nil {
		err = catalog.CheckName(name.ValueString())
	}
	return catalog.Ident{Namespace: levels, Name: name.ValueString()}, err
}

// Known reports whether a value is neither null nor unknown.
func Known(value interface {
	IsNull() bool
	IsUnknown() bool
},
) bool {
	return !value.IsNull() && !value.IsUnknown()
}

// Failed adds err, if there is one, under a summary such as "Cannot read table sales.orders", and reports whether there was.
func Failed(diags *diag.Diagnostics, summary string, err error) bool {
	if err != nil {
		diags.AddError(summary, Sentence(strings.ToUpper(err.Error()[:1])+err.Error()[1:]))
	}
	return err != nil
}

// Sentence ends a message with a full stop, unless it has an ending or ends in a block of HCL.
func Sentence(text string) string {
	if strings.HasSuffix(text, ".") || strings.HasSuffix(text, "?") || strings.Contains(text, "\n  ") {
		return text
	}
	return text + "."
}
