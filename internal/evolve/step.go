package evolve

import (
	"fmt"

	"terraform-provider-lakehouse/internal/tabledef"
)

// Kind is what a step does. Steps are listed in this order.
type Kind int

// The kinds of step.
const (
	UpgradeFormat Kind = iota
	DropColumn
	RenameColumn
	AddColumn
	MoveColumn
	ChangeType
	MakeOptional
	MakeRequired
	SetDoc
	SetInitialDefault
	SetWriteDefault
	SetIdentifiers
	SetPartitioning
	RenamePartitionField
	RemoveSpec
	SetSortOrder
	SetProperty
	RemoveProperty
)

// Step is one difference between the table and its declaration.
type Step struct {
	Kind Kind
	// Path is the column's, as declared.
	Path tabledef.Path
	// Before and After are the column in the table and in the target; either may be nil.
	Before, After *tabledef.Field
	// From and To are the old and new names, terms, property key, or the sibling that a column follows.
	From, To string
	// Number is a format version or a spec's id.
	Number int

	at scope
	// owned is the column as the last apply left it, if it was declared.
	owned *tabledef.Field
	// recreated marks a declared column that an engine dropped and added again.
	recreated bool
}

// String is the step in words. Property values, docs and defaults are left out: they may be sensitive, and the plan shows them.
func (s Step) String() string {
	column := "column " + s.Path.String()
	switch s.Kind {
	case UpgradeFormat:
		return fmt.Sprintf("upgrade to format version %d", s.Number)
	case DropColumn:
		return "drop " + column
	case RenameColumn:
		return fmt.Sprintf("rename column %s to %s", s.at.path.Child(s.Before.Name), tabledef.Path{s.After.Name})
	case AddColumn:
		return fmt.Sprintf("add %s (%s)%s", column, describe(s.After), s.To)
	case MoveColumn:
		return "move " + column + s.To
	case ChangeType:
		return fmt.Sprintf("promote %s from %s to %s", column, s.Before.TypeString(), s.After.TypeString())
	case MakeOptional:
		return "make " + column + " optional"
	case MakeRequired:
		return "make " + column + " required"
	case SetDoc:
		return setOrRemove("the doc of "+column, s.After.Doc != "")
	case SetInitialDefault:
		return setOrRemove("the initial default of "+column, true)
	case SetWriteDefault:
		return setOrRemove("the write default of "+column, s.After.WriteDefault != "")
	case SetIdentifiers:
		return s.replace("identify rows by ", "remove the identifier fields")
	case SetPartitioning:
		return s.replace("partition by ", "remove partitioning")
	case RenamePartitionField:
		return fmt.Sprintf("rename partition field %s to %s", s.From, s.To)
	case RemoveSpec:
		return fmt.Sprintf("remove unused partition spec %d", s.Number)
	case SetSortOrder:
		return s.replace("sort by ", "remove the sort order")
	default:
		return setOrRemove("property "+s.To, s.Kind == SetProperty)
	}
}

func setOrRemove(what string, set bool) string {
	if set {
		return "set " + what
	}
	return "remove " + what
}

func (s Step) replace(verb, removal string) string {
	text := verb + s.To
	if s.To == "" {
		text = removal
	}
	if s.From != "" && s.From != s.To {
		text += " (was " + s.From + ")"
	}
	return text
}

func describe(field *tabledef.Field) string {
	text := field.TypeString()
	if field.Required {
		text += ", required"
	}
	if field.InitialDefault != "" {
		text += ", with a default"
	}
	return text
}
