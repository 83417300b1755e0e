package evolve

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

func (p *planner) refuseIn(argument string, code Code, path tabledef.Path, format string, args ...any) {
	p.report(Finding{Code: code, Argument: argument, Path: path, Message: fmt.Sprintf(format, args...)})
}

// bind finds a column of the target, or reports why there is none.
func (p *planner) bind(argument string, path tabledef.Path) tabledef.Lineage {
	if source := tabledef.Find(p.Target.Columns, path); source != nil {
		return source
	}
	if p.drop.covers(path) {
		p.refuseIn(argument, CodeSourceInUse, path, "It is dropped, but %s still uses it. Take it out of %[1]s in the same edit.", argument)
		return nil
	}
	var paths []string
	hint := ""
	for declared, column := range tabledef.Walk(p.want.Columns) {
		paths = append(paths, declared.String())
		if len(declared) == len(path) && slices.Contains(column.RenamedFrom, path[len(path)-1]) {
			hint = fmt.Sprintf(" Use its new name, %q.", declared)
		}
	}
	if hint == "" {
		hint = tabledef.Suggest(path.String(), paths) + " Write a declared column's name there, or take the entry out."
	}
	p.refuseIn(argument, CodeUnknownColumn, path, "%s names a column that is not in columns.%s", argument, hint)
	return nil
}

func inCollection(source tabledef.Lineage) bool {
	return slices.ContainsFunc(source[:len(source)-1], func(f *tabledef.Field) bool { return f.Type != tabledef.Struct })
}

var transformHints = []tabledef.Transform{tabledef.Day, "bucket[16]", tabledef.Identity}

func (p *planner) bindTerm(argument string, term tabledef.Term) tabledef.Lineage {
	source := p.bind(argument, term.Source)
	if source == nil {
		return nil
	}
	field := source.Field()
	switch {
	case inCollection(source):
		p.refuseIn(argument, CodeInvalidTerm, term.Source, "%s cannot use %q: a field inside a list or map has no single value for a row.", argument, term)
	case !term.Transform.Iceberg().CanTransform(field.Iceberg()):
		fix := ""
		if i := slices.IndexFunc(transformHints, func(t tabledef.Transform) bool { return t.Iceberg().CanTransform(field.Iceberg()) }); i >= 0 {
			fix = " One that fits:" + hcl(argument+" = ["+tabledef.QuoteHCL(tabledef.Term{Transform: transformHints[i], Source: term.Source}.String())+"]")
		}
		p.refuseIn(argument, CodeInvalidTerm, term.Source, "%s cannot use %q: the transform does not fit a column of type %s.%s", argument, term, field.Type, fix)
	default:
		return source
	}
	return nil
}

func (p *planner) judgeLayout() {
	for _, step := range slices.Clone(p.Steps) {
		if step.Kind == DropColumn {
			p.judgeDroppedSources(step)
		}
	}
	for _, id := range p.Target.IdentifierIDs {
		if source := tabledef.FindID(p.Target.Columns, id); source != nil {
			p.judgeIdentifier(source)
		}
	}
	p.judgeEarlierSpecNames()
	p.judgePartitionFields()
}

func (p *planner) judgeIdentifier(source tabledef.Lineage) {
	field := source.Field()
	var problem string
	switch optional := slices.IndexFunc(source, func(f *tabledef.Field) bool { return !f.Required && !f.Pending }); {
	case inCollection(source):
		problem = "it is inside a list or map"
	case field.Type == tabledef.Float || field.Type == tabledef.Double || !tabledef.Identity.Iceberg().CanTransform(field.Iceberg()):
		problem = "it is of type " + string(field.Type)
	case optional >= 0:
		problem = source[:optional+1].Path().String() + " needs required = true"
	default:
		return
	}
	others := slices.DeleteFunc(p.Target.IdentifierFields(), func(path tabledef.Path) bool { return slices.Equal(path, source.Path()) })
	p.report(Finding{
		Code: CodeInvalidIdentifier, Argument: argumentIdentifiers, Path: source.Path(), Drift: p.want.IdentifierFields == nil,
		Message: fmt.Sprintf("It cannot identify rows: %s. Otherwise write:%s", problem, termsHCL(argumentIdentifiers, others)),
	})
}

func termsHCL[T fmt.Stringer](argument string, terms []T) string {
	quoted := tabledef.Strings(terms)
	for i, text := range quoted {
		quoted[i] = tabledef.QuoteHCL(text)
	}
	return hcl(argument + " = [" + strings.Join(quoted, ", ") + "]")
}

func (p *planner) judgePartitionFields() {
	fields := withoutVoids(p.Target.Spec().Fields)
	for i, field := range fields {
		term := tabledef.Term{Transform: field.Transform, Source: p.Target.PathOf(field.SourceID)}
		// Engines tolerate two grains of one time in a spec that they evolved, so only a new pair is refused.
		redundant := func(f tabledef.PartitionField) bool {
			return sameValues(f, field) || f.SourceID == field.SourceID && f.Transform.Temporal() && field.Transform.Temporal() &&
				(max(f.ID, field.ID) > p.live.LastPartitionID)
		}
		namesake := columnNamed(p.Target.Columns, field.Name)
		switch {
		case slices.ContainsFunc(fields[:i], redundant):
			p.refuseIn(argumentPartitionBy, CodeInvalidTerm, term.Source, "%q repeats what partition_by already has of this column. Keep one term, the finest.", term)
		case namesake != nil && (namesake.ID != field.SourceID || field.Transform != tabledef.Identity),
			slices.ContainsFunc(fields[:i], func(f tabledef.PartitionField) bool { return strings.EqualFold(f.Name, field.Name) }),
			!slices.Contains(p.live.Spec().Fields, field) && nameHeldByAnother(p.Target.Specs, field):
			terms := p.Target.PartitionBy()
			terms[i].Name += "_partition"
			p.refuseIn(argumentPartitionBy, CodeNameTaken, term.Source, "The partition field of %q is called %s, which is also the name of a column or of another partition field, present or past. Name it:%s",
				term, field.Name, termsHCL(argumentPartitionBy, terms))
		}
	}
}

// judgeDroppedSources finds what still depends on a dropped column or a field inside it.
func (p *planner) judgeDroppedSources(step Step) {
	dropped := idsOf([]*tabledef.Field{step.Before})
	partitions := func(f tabledef.PartitionField) bool { return dropped[f.SourceID] }
	sorts := func(f tabledef.SortField) bool { return dropped[f.SourceID] }
	orphaned := func(source tabledef.Path) bool { return tabledef.Find(p.Target.Columns, source) == nil }
	inUse := func(argument, fix string) {
		p.refuseIn(argument, CodeSourceInUse, step.Path, "It is dropped, but the table's %s uses it. Take it out in the same edit:%s", argument, fix)
	}

	if slices.ContainsFunc(p.Target.IdentifierIDs, func(id int) bool { return dropped[id] }) {
		inUse(argumentIdentifiers, termsHCL(argumentIdentifiers, slices.DeleteFunc(p.Target.IdentifierFields(), orphaned)))
	}
	if slices.ContainsFunc(p.Target.Order().Fields, sorts) {
		inUse(argumentSortBy, termsHCL(argumentSortBy, slices.DeleteFunc(p.Target.SortBy(), func(t tabledef.SortTerm) bool { return orphaned(t.Source) })))
	} else if slices.ContainsFunc(p.live.Orders, func(o tabledef.Order) bool { return slices.ContainsFunc(o.Fields, sorts) }) {
		p.warn(CodeOldOrderSource, step.Path, "An earlier sort order uses it, and Iceberg cannot remove one. Most engines ignore that; some versions fail to load the table.")
	}
	if slices.ContainsFunc(p.Target.Spec().Fields, partitions) {
		inUse(argumentPartitionBy, termsHCL(argumentPartitionBy, slices.DeleteFunc(p.Target.PartitionBy(), func(t tabledef.PartitionTerm) bool { return orphaned(t.Source) })))
		return
	}
	for _, spec := range p.Target.Specs {
		if i := slices.IndexFunc(spec.Fields, partitions); i >= 0 {
			p.retireSpec(step, spec, p.live.PathOf(spec.Fields[i].SourceID))
		}
	}
}

// retireSpec removes an earlier spec along with its source column, since Trino cannot read a table that has one without the other.
func (p *planner) retireSpec(drop Step, spec tabledef.Spec, source tabledef.Path) {
	if p.unsafe.has(drop.Path, drop.at.formerPath.Child(drop.owned.Name), source) {
		p.warn(CodeUnsafeChange, drop.Path, "Partition spec %d uses it and stays, so Trino and other engines on older Iceberg libraries will fail to read the table.", spec.ID)
		return
	}
	advice := "Change the partitioning first"
	if p.live.FormatVersion == 1 {
		advice = "Format 1 keeps a removed partition field in every later spec, so first upgrade to format_version = 2 and change the partitioning"
	}
	p.removeSpec(spec, Finding{Code: CodeOldSpecSource, Path: drop.Path, Message: fmt.Sprintf(
		"Retained snapshots have files of partition spec %d, which uses this column; dropping it would make the table unreadable to Trino. "+
			"%s, then rewrite those files and expire their snapshots. Until then, leave the column in the table:%sOr, if every reader copes, write:%s",
		spec.ID, advice, hcl(listHCL("keep_columns", drop.Path)), hcl(listHCL("allow_unsafe_changes", drop.Path)))})
}

func (p *planner) removeSpec(spec tabledef.Spec, veto Finding) {
	p.Target.Specs = slices.DeleteFunc(slices.Clone(p.Target.Specs), func(s tabledef.Spec) bool { return s.ID == spec.ID })
	p.step(Step{Kind: RemoveSpec, Number: spec.ID})
	p.Checks = append(p.Checks, Check{UnusedSpec: spec.ID, Veto: veto})
}

// judgeEarlierSpecNames finds a column that takes the name of another column's partition field in an earlier spec.
// Iceberg's Java library binds every spec to the current schema, and then cannot load the table at all.
func (p *planner) judgeEarlierSpecNames() {
	collides := func(f tabledef.PartitionField) bool {
		after, before := columnNamed(p.Target.Columns, f.Name), columnNamed(p.live.Columns, f.Name)
		return after != nil && after.ID != f.SourceID && (before == nil || before.ID != after.ID) && tabledef.FindID(p.Target.Columns, f.SourceID) != nil
	}
	for _, spec := range p.Target.Specs {
		if i := slices.IndexFunc(spec.Fields, collides); i >= 0 && spec.ID != p.Target.SpecID {
			name := spec.Fields[i].Name
			p.removeSpec(spec, Finding{Code: CodeNameTaken, Path: p.Target.PathOf(columnNamed(p.Target.Columns, name).ID), Message: fmt.Sprintf(
				"Retained snapshots have files of partition spec %d, in which %s names a partition field of another column; Spark and Trino could not load the table with both. "+
					"Give this column another name, or first rewrite those files under a newer spec and expire their snapshots.", spec.ID, name)})
		}
	}
}
