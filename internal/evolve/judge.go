package evolve

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

// judge decides which of the steps are safe. The rules are the same for an empty table.
func (p *planner) judge() {
	for _, step := range p.Steps {
		if step.Path != nil && step.inMapKey() && !p.owned.Unborn {
			p.refuse(CodeMapKeyChange, step.Path, "Iceberg allows no change to a map's key. Declare the key as the table has it, and add a new map beside this one.")
			continue
		}
		switch step.Kind { //nolint:exhaustive // the other kinds are always safe
		case UpgradeFormat:
			p.judgeFormat()
		case DropColumn:
			p.judgeDrop(step)
		case AddColumn:
			p.judgeAdd(step)
		case ChangeType:
			p.judgeType(step)
		case MakeOptional:
			p.warn(CodeMadeOptional, step.Path, "This is hard to undo: once a row holds a null, the column cannot be required again.")
		case MakeRequired:
			p.judgeRequired(step)
		case SetInitialDefault:
			p.judgeInitialDefault(step)
		case SetWriteDefault:
			p.judgeFeatures(step.Path, &tabledef.Field{Type: step.After.Type, WriteDefault: step.After.WriteDefault})
		}
	}
	if len(p.Steps) > 0 && p.want.Columns != nil && !p.incomplete {
		p.judgeLayout()
		p.judgeDottedNames()
	}
}

func (p *planner) refuseStep(step Step, code Code, drift bool, format string, args ...any) {
	p.report(Finding{Code: code, Path: step.Path, Drift: drift || step.recreated, Message: fmt.Sprintf(format, args...)})
}

func (p *planner) judgeFormat() {
	if from := p.live.FormatVersion; p.Target.FormatVersion < from {
		p.report(Finding{Code: CodeFormatDowngrade, Argument: "format_version", Drift: true, Message: fmt.Sprintf(
			"The table has format version %d, and a format can only be upgraded. Leave format_version out, or write:%s", from, hcl(fmt.Sprint("format_version = ", from)))})
	}
}

func (p *planner) judgeDrop(step Step) {
	declared := idsOf(step.owned.Children)
	for path, field := range tabledef.WalkUnder(step.Path, step.Before.Children) {
		if !declared[field.ID] {
			p.refuseStep(step, CodeDropCoversUndeclared, true,
				"Dropping it would also drop %s, which the configuration never declared. Declare that field and apply, then drop the column:%s", path, hcl(columnHCL(field.Name, field)))
			return
		}
	}
	p.warn(CodeColumnDropped, step.Path, "Its values will no longer be readable, and a column of the same name added later will be empty.")
}

func (p *planner) judgeAdd(step Step) {
	field := step.After
	for path, part := range tabledef.WalkUnder(step.at.path, []*tabledef.Field{field}) {
		p.judgeFeatures(path, part)
	}
	if p.owned.Unborn {
		return
	}
	if step.owned != nil {
		p.warn(CodeDroppedOutside, step.Path, "It was dropped outside Terraform. It will be added again under a new id, and so will be empty.")
	}
	if field.Required && field.InitialDefault == "" && !field.Pending {
		optional := *field
		optional.Required = false
		p.refuseStep(step, CodeRequiredWithoutDefault, step.owned != nil,
			"Existing rows would have no value for a new required column. Add it as optional:%sOr, with format_version = 3, give those rows a value:%s",
			hcl(columnHCL(field.Name, &optional)), hcl(columnHCL(field.Name, field, "initial_default = ...")))
	}
}

// judgeFeatures checks one field's type and defaults against the format.
func (p *planner) judgeFeatures(path tabledef.Path, field *tabledef.Field) {
	switch {
	case field.Type.MinFormatVersion() > p.Target.FormatVersion:
		p.needFormat3(path, "The type "+string(field.Type))
	case (field.InitialDefault != "" || field.WriteDefault != "") && p.Target.FormatVersion < 3:
		p.needFormat3(path, "A default")
	case (field.InitialDefault != "" || field.WriteDefault != "") && field.Type.Nested():
		p.refuse(CodeNestedDefault, path, "PyIceberg cannot load a table that has a default on a %s. Leave the default out; the fields inside a struct can have their own.", field.Type)
	case field.Type == tabledef.Unknown && field.Required:
		p.refuse(CodeRequiredWithoutDefault, path, "A column of type unknown is always null, so it cannot be required. Write:%s", hcl("required = false"))
	}
}

func (p *planner) needFormat3(path tabledef.Path, what string) {
	p.refuse(CodeNeedsFormat3, path, "%s needs format version 3, and the table has %d. If every engine that uses the table reads version 3, write:%s",
		what, p.Target.FormatVersion, hcl("format_version = 3"))
}

func (p *planner) judgeType(step Step) {
	from, to := step.Before, step.After
	version, promotes := from.Type.PromotesTo(to.Type)
	switch {
	case promotes && version > p.Target.FormatVersion:
		p.needFormat3(step.Path, fmt.Sprintf("Promoting %s to %s", from.Type, to.Type))
	case promotes:
		p.judgePromotedSource(step)
	case step.recreated || step.owned != nil && step.owned.Type == to.Type:
		p.refuseStep(step, CodeWidenedOutside, true, "It was changed from %s to %s outside Terraform, which cannot be undone. Accept it by writing:%s",
			to.TypeString(), from.TypeString(), hcl("type = "+tabledef.QuoteHCL(from.TypeString())))
	default:
		p.refuseStep(step, CodeTypeChange, false, "Files written as %s cannot be read as %s. Iceberg can only promote int to long, float to double, a decimal to a higher precision, and on format 3 date to timestamp. %s",
			from.TypeString(), to.TypeString(), backfillAndSwap(step))
	}
}

// judgePromotedSource refuses a promotion that would change the partition values of rows already written.
func (p *planner) judgePromotedSource(step Step) {
	if step.Before.Type != tabledef.Date {
		return
	}
	for _, spec := range p.live.Specs {
		for _, field := range spec.Fields {
			if field.SourceID == step.Before.ID && !field.Transform.Temporal() && !isVoid(field) {
				p.refuseStep(step, CodeTypeChange, false, "The partition field %s holds its dates, which would not match as timestamps. %s", field.Name, backfillAndSwap(step))
				return
			}
		}
	}
}

func backfillAndSwap(step Step) string {
	if step.at.parent == tabledef.List || step.at.parent == tabledef.Map {
		return "Keep the type, add a new " + string(step.at.parent) + " beside " + step.at.path.String() + " and fill it with an engine:" +
			hcl("type = "+tabledef.QuoteHCL(step.Before.TypeString()))
	}
	replacement := *step.After
	replacement.Required = false
	name := step.After.Name
	return "Leave it as it is, add a column beside it, and fill that with an engine:" + hcl(columnHCL(name+"_new", &replacement)) +
		"Then, in a second apply, put one entry in place of the two:" + hcl(columnHCL(name, &replacement, renamedFromHCL(name+"_new")), listHCL("drop_columns", step.Path))
}

func (p *planner) judgeRequired(step Step) {
	switch {
	case p.owned.Unborn:
	case p.unsafe.has(step.Path, step.at.formerPath.Child(step.Before.Name)):
		p.warn(CodeUnsafeChange, step.Path, "It becomes required. File statistics are checked for nulls, but a null that they do not show will be misread.")
		p.Checks = append(p.Checks, Check{NoNullsIn: step.Before.ID, Veto: Finding{Code: CodeNullsPresent, Path: step.Path, Message: "The table's files hold nulls in it, or were written before it was added, so it cannot be required. Rewrite those files with an engine first, or keep:" + hcl("required = false")}})
	case step.owned != nil && step.owned.Required:
		p.refuseStep(step, CodeOptionalToRequired, true, "It was made optional outside Terraform, so rows may hold nulls. Accept that by writing:%sOr, if you know that none does:%s",
			hcl("required = false"), hcl(listHCL("allow_unsafe_changes", step.Path)))
	default:
		p.refuseStep(step, CodeOptionalToRequired, false, "Rows may hold nulls in it, which engines would misread once it is required. Keep it optional, or if you know that none does, write:%s",
			hcl(listHCL("allow_unsafe_changes", step.Path)))
	}
}

func (p *planner) judgeInitialDefault(step Step) {
	if !p.owned.Unborn {
		p.refuseStep(step, CodeInitialDefaultChange, false, "initial_default is the value of the rows written before the column was added, so it can be set only as it is added. Leave it out or put it back; for new rows, write:%s",
			hcl("write_default = ..."))
	}
}

// judgeDottedNames refuses a column "a.b" beside a struct a with a field b, which engines index under one name.
func (p *planner) judgeDottedNames() {
	for path, field := range tabledef.Walk(p.Target.Columns) {
		if !strings.Contains(field.Name, ".") {
			continue
		}
		if other := tabledef.Find(p.Target.Columns, slices.Concat(path[:len(path)-1], strings.Split(field.Name, "."))); other != nil {
			p.refuse(CodeNameTaken, path, "Engines cannot tell it from the nested field %s. Give it another name.", other.Path())
		}
	}
}
