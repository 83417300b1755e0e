package evolve

import (
	"cmp"
	"slices"

	"terraform-provider-lakehouse/internal/tabledef"
)

// diffSiblings records the steps for one level and those below it, and returns its target fields.
func (p *planner) diffSiblings(at scope, live, owned, want []*tabledef.Field) []*tabledef.Field {
	m := p.match(at, live, owned, want)
	unmoved := m.unmoved(want)

	// A field that is not declared stays behind the nearest one before it that does not move.
	followers := map[*slot][]*tabledef.Field{}
	var anchor *slot
	var outsiders []*slot
	for _, s := range m.slots {
		switch {
		case unmoved[s]:
			anchor = s
		case s.heir != nil:
		case m.dropped(s):
			p.step(Step{Kind: DropColumn, Path: at.path.Child(s.name()), Before: s.live, at: at, owned: s.owned})
		default:
			followers[anchor] = append(followers[anchor], s.live)
			outsiders = append(outsiders, s)
		}
	}
	m.judgeOutsiders(outsiders, want)

	lastExisting := len(want) - 1
	for lastExisting >= 0 && m.sources[want[lastExisting]] == nil {
		lastExisting--
	}
	target := slices.Grow(followers[nil], len(want))
	for i, column := range want {
		step := Step{Path: at.path.Child(column.Name), at: at}
		s := m.sources[column]
		if s == nil {
			step.Kind, step.After = AddColumn, p.newField(column)
			if i < lastExisting {
				step.To = position(want, i)
			}
			if gone := m.byOwnedName[column.Name]; gone.free() {
				step.owned = gone.owned
			}
			p.step(step)
			target = append(target, step.After)
			continue
		}
		step.Before, step.owned = s.live, s.owned
		if gone := m.byOwnedName[column.Name]; s.owned == nil && gone.free() && gone.live == nil {
			step.recreated = true
			p.warn(CodeDroppedOutside, step.Path, "It was dropped and added again outside Terraform. The new column is managed from now on, and has none of the old one's values.")
		}
		step.After = p.diffField(step, s.name(), column)
		if !unmoved[s] {
			step.Kind, step.To = MoveColumn, position(want, i)
			p.step(step)
		}
		target = append(append(target, step.After), followers[s]...)
	}
	return target
}

func position(want []*tabledef.Field, i int) string {
	if i == 0 {
		return " first"
	}
	return " after " + tabledef.Path{want[i-1].Name}.String()
}

// newField copies a declared field, and takes ids for it that the table has never used.
func (p *planner) newField(column *tabledef.Field) *tabledef.Field {
	p.Target.LastColumnID++
	p.declared[p.Target.LastColumnID] = true
	p.incomplete = p.incomplete || column.Type == ""
	field := *column
	field.ID, field.RenamedFrom = p.Target.LastColumnID, nil
	field.WriteDefault = cmp.Or(column.WriteDefault, column.InitialDefault)
	field.Children = p.newChildren(column)
	return &field
}

func (p *planner) newChildren(column *tabledef.Field) []*tabledef.Field {
	var children []*tabledef.Field
	for _, child := range column.Children {
		children = append(children, p.newField(child))
	}
	return children
}

// diffField completes the step for each way in which an existing field differs, and returns its target.
func (p *planner) diffField(step Step, formerName string, column *tabledef.Field) *tabledef.Field {
	live, field := step.Before, new(*step.Before)
	step.After = field
	differs := func(kind Kind, differs bool) {
		if step.Kind = kind; differs {
			p.step(step)
		}
	}
	p.declared[live.ID] = true
	field.Name, field.Type, field.Pending = column.Name, cmp.Or(column.Type, live.Type), column.Pending
	differs(RenameColumn, field.Name != live.Name)
	differs(ChangeType, field.Type != live.Type)

	if !column.Pending {
		initial, write := live.InitialDefault.As(field.Type), live.WriteDefault.As(field.Type)
		field.Required, field.Doc = column.Required, column.Doc
		field.InitialDefault, field.WriteDefault = cmp.Or(column.InitialDefault, initial), column.WriteDefaultOver(live)
		differs(MakeOptional, live.Required && !field.Required)
		differs(MakeRequired, !live.Required && field.Required)
		differs(SetDoc, field.Doc != live.Doc)
		differs(SetInitialDefault, field.InitialDefault != initial)
		differs(SetWriteDefault, field.WriteDefault != write)
	}

	switch {
	case column.Type == "":
		p.incomplete = true
	case field.Type != live.Type:
		field.Children = p.newChildren(column)
	case field.Type.Nested():
		below := scope{
			path: step.Path, formerPath: step.at.formerPath.Child(formerName), parent: field.Type,
			inMapKey: step.inMapKey(),
		}
		var owned []*tabledef.Field
		if step.owned != nil {
			owned = step.owned.Children
		}
		field.Children = p.diffSiblings(below, live.Children, owned, column.Children)
	}
	return field
}

func (s Step) inMapKey() bool {
	return s.at.inMapKey || s.at.parent == tabledef.Map && s.Path[len(s.Path)-1] == tabledef.KeyName
}
