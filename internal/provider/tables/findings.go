package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-lakehouse/internal/evolve"
	"terraform-provider-lakehouse/internal/tabledef"
)

// report turns findings into diagnostics. Each summary names the object and column,
// because Terraform merges warnings with equal summaries and OpenTofu shows no position.
func report(findings []evolve.Finding, refusal, object string, declared []*tabledef.Field, diags *diag.Diagnostics) {
	reported := make(diag.Diagnostics, len(findings))
	for i, f := range findings {
		at, subject := path.Root(cmp.Or(f.Argument, "columns")), strings.TrimSpace(object)
		if f.Path != nil {
			subject += ", column " + f.Path.String()
			if index := slices.IndexFunc(declared, func(c *tabledef.Field) bool { return c.Name == f.Path[0] }); index >= 0 && f.Argument == "" {
				at = at.AtListIndex(index)
			}
		}
		subject, detail := fmt.Sprintf("%s [%s]", subject, f.Code), strings.TrimSpace(f.Message)
		switch {
		case f.Warning:
			reported[i] = diag.NewAttributeWarningDiagnostic(at, strings.ToUpper(subject[:1])+subject[1:], detail)
		case f.Drift:
			detail += "\n\nIf you are destroying the table, -refresh=false gets past this."
			fallthrough
		default:
			reported[i] = diag.NewAttributeErrorDiagnostic(at, refusal+" "+subject, detail)
		}
	}
	// Append would compare each with all before it.
	*diags = append(*diags, reported...)
}

// refusedError carries findings out of a commit.
type refusedError struct{ findings []evolve.Finding }

func (e *refusedError) Error() string { return "the migration is refused" }
