package evolve

import (
	"fmt"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

// Code identifies a kind of finding. Codes are part of the public interface.
type Code string

// Codes of errors.
const (
	CodeColumnRemoved          Code = "column-removed"
	CodeDropCoversUndeclared   Code = "drop-covers-undeclared"
	CodeConflictingIntent      Code = "conflicting-intent"
	CodeRenameAmbiguous        Code = "rename-ambiguous"
	CodeRenameCycle            Code = "rename-cycle"
	CodeNameTaken              Code = "name-taken"
	CodeTypeChange             Code = "type-change"
	CodeWidenedOutside         Code = "widened-outside"
	CodeMapKeyChange           Code = "map-key-change"
	CodeRequiredWithoutDefault Code = "required-without-default"
	CodeInitialDefaultChange   Code = "initial-default-change"
	CodeNestedDefault          Code = "nested-default"
	CodeOptionalToRequired     Code = "optional-to-required"
	CodeNullsPresent           Code = "nulls-present"
	CodeSourceInUse            Code = "source-in-use"
	CodeOldSpecSource          Code = "old-spec-source"
	CodeNeedsFormat3           Code = "needs-format-3"
	CodeFormatDowngrade        Code = "format-downgrade"
	CodeUnknownColumn          Code = "unknown-column"
	CodeInvalidTerm            Code = "invalid-term"
	CodeInvalidIdentifier      Code = "invalid-identifier"
)

// Codes of warnings. CodeUndeclaredColumn is an error if the declaration says so.
const (
	CodeUndeclaredColumn Code = "undeclared-column"
	CodeColumnDropped    Code = "column-dropped"
	CodeDroppedOutside   Code = "dropped-outside"
	CodeMadeOptional     Code = "made-optional"
	CodeOldOrderSource   Code = "old-order-source"
	CodeMappedNameReused Code = "mapped-name-reused"
	CodeUnsafeChange     Code = "unsafe-change"
)

// Finding is a reason to refuse a migration, or a warning about it.
type Finding struct {
	Code    Code
	Warning bool
	// Drift marks an error that a change outside Terraform caused.
	Drift bool
	// Argument is the one that the finding is about; empty means columns.
	Argument string
	// Path is the column's, if there is one.
	Path tabledef.Path
	// Message gives the cause, and then the HCL that fixes it on indented lines.
	Message string
}

// Check is something that a step relies on the table's data for. Data can veto a step, but never change the steps.
type Check struct {
	// NoNullsIn is the id of a field in which no live file may have nulls, or zero.
	NoNullsIn int
	// UnusedSpec is otherwise the id of a spec that no retained snapshot may have manifests of.
	UnusedSpec int
	// Veto is the finding if the check fails.
	Veto Finding
}

func (p *planner) report(finding Finding) { p.Findings = append(p.Findings, finding) }

func (p *planner) refuse(code Code, path tabledef.Path, format string, args ...any) {
	p.report(Finding{Code: code, Path: path, Message: fmt.Sprintf(format, args...)})
}

func (p *planner) warn(code Code, path tabledef.Path, format string, args ...any) {
	p.report(Finding{Code: code, Path: path, Warning: true, Message: fmt.Sprintf(format, args...)})
}

func (p *planner) refuseDrift(code Code, path tabledef.Path, format string, args ...any) {
	p.report(Finding{Code: code, Path: path, Drift: true, Message: fmt.Sprintf(format, args...)})
}

// hcl sets lines apart, so that Terraform does not wrap them.
func hcl(lines ...string) string { return "\n\n  " + strings.Join(lines, "\n  ") + "\n\n" }

func listHCL(argument string, path tabledef.Path) string {
	return argument + " = [" + tabledef.QuoteHCL(path.String()) + "]"
}

// columnHCL is a field's entry under that name, followed by more keys.
func columnHCL(name string, field *tabledef.Field, more ...string) string {
	keys := []string{"name = " + tabledef.QuoteHCL(name), "type = " + tabledef.QuoteHCL(field.TypeString())}
	if field.Required {
		keys = append(keys, "required = true")
	}
	if field.Doc != "" {
		keys = append(keys, "doc = "+tabledef.QuoteHCL(field.Doc))
	}
	return "{ " + strings.Join(append(keys, more...), ", ") + " }"
}

func renamedFromHCL(name string) string { return "renamed_from = " + tabledef.QuoteHCL(name) }
