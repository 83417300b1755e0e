package evolve

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-lakehouse/internal/tabledef"
)

// judgeDeclaration refuses a declaration that contradicts itself.
func (p *planner) judgeDeclaration() {
	for _, path := range p.want.DropColumns {
		column := tabledef.Find(p.want.Columns, path)
		if p.keep.has(path) {
			p.refuse(CodeConflictingIntent, path, "It is in both drop_columns and keep_columns. Take it out of one.")
		} else if column != nil && len(column.Field().RenamedFrom) == 0 {
			p.refuse(CodeConflictingIntent, path, "It is in both columns and drop_columns. To drop it, take it out of columns. To keep it, or to add a dropped name again, take it out of:%s",
				hcl(listHCL("drop_columns", path)))
		}
	}
	for _, path := range p.want.KeepColumns {
		if tabledef.Find(p.want.Columns, path) != nil {
			p.refuse(CodeConflictingIntent, path, "It is in both columns and keep_columns, which is for columns that are not managed. To manage it, take it out of:%s",
				hcl(listHCL("keep_columns", path)))
		}
	}
	p.judgeRenameCycles(nil, p.want.Columns)
}

func (p *planner) judgeRenameCycles(parent tabledef.Path, siblings []*tabledef.Field) {
	renamed := map[string]*tabledef.Field{}
	for _, column := range siblings {
		if len(column.RenamedFrom) > 0 {
			renamed[column.Name] = column
		}
		if column.Children != nil {
			p.judgeRenameCycles(parent.Child(column.Name), column.Children)
		}
	}
	finished := map[*tabledef.Field]bool{}
	var visit func(*tabledef.Field)
	visit = func(column *tabledef.Field) {
		finished[column] = false
		for _, name := range column.RenamedFrom {
			former := renamed[name]
			switch done, seen := finished[former]; {
			case former == nil || former == column || done:
			case seen:
				p.refuse(CodeRenameCycle, parent.Child(column.Name), "Its renamed_from leads back to itself through %s, so the names alone cannot tell whether the swap has been done. Rename one of them to a temporary name first, and apply:%s",
					name, hcl(columnHCL(name+"_tmp", former, renamedFromHCL(name))))
			default:
				visit(former)
			}
		}
		finished[column] = true
	}
	for _, column := range siblings {
		if _, seen := finished[column]; !seen && len(column.RenamedFrom) > 0 {
			visit(column)
		}
	}
}

// judgeOutsiders deals with the fields that stay in the table although the configuration does not have them.
func (m *matching) judgeOutsiders(outsiders []*slot, want []*tabledef.Field) {
	if len(outsiders) == 0 {
		return
	}
	folded := make(map[string]*tabledef.Field, len(want))
	var added []*tabledef.Field
	claimants := map[string]*tabledef.Field{}
	for _, column := range want {
		folded[strings.ToLower(column.Name)] = column
		for _, name := range column.RenamedFrom {
			claimants[name] = column
		}
		if m.sources[column] == nil {
			added = append(added, column)
		}
	}
	for _, s := range outsiders {
		path, kept := m.at.path.Child(s.name()), m.at.named(m.keep, s.name()) || m.at.named(m.keep, s.live.Name)
		switch clash := folded[strings.ToLower(s.live.Name)]; {
		case s.owned != nil && !kept:
			m.refuseRemoval(s, want, added, claimants[s.name()])
		case clash != nil && m.sources[clash] == nil:
			m.refuseDrift(CodeNameTaken, m.at.path.Child(clash.Name), "The table has a column %s, which differs from it only by case. Spell it so, or rename that column:%s",
				s.live.Name, hcl(columnHCL(clash.Name, s.live, renamedFromHCL(s.live.Name))))
		case clash != nil:
			field := m.sources[clash].live
			m.refuseDrift(CodeNameTaken, m.at.path.Child(clash.Name), "Its field is called %s in the table, and a column %s that was added outside Terraform holds the name. Give it another, or accept the table's:%s",
				field.Name, s.live.Name, hcl(columnHCL(field.Name, field, renamedFromHCL(m.sources[clash].name()))))
		case !kept:
			m.reportUndeclared(path, s.live)
		}
	}
}

func (m *matching) reportUndeclared(path tabledef.Path, field *tabledef.Field) {
	message := fmt.Sprintf("The table has this column, but the configuration does not. To manage it, declare it:%sTo leave it unmanaged, write:%s",
		hcl(columnHCL(field.Name, field)), hcl(listHCL("keep_columns", path)))
	if m.drop.has(path) {
		message += "It is not dropped, because drop_columns covers only columns that were declared."
	}
	m.report(Finding{Code: CodeUndeclaredColumn, Path: path, Warning: !m.want.RefuseUndeclared, Drift: true, Message: message})
}

// maxGuessedColumns keeps the search for a likely new name from growing with the square of a table's width.
const maxGuessedColumns = 100

func (m *matching) refuseRemoval(s *slot, want, added []*tabledef.Field, claimant *tabledef.Field) {
	path, guess := m.at.path.Child(s.name()), new(*s.live)
	guess.Name = "new_name"
	if i := slices.IndexFunc(added[:min(len(added), maxGuessedColumns)], func(c *tabledef.Field) bool { return c.Type == s.live.Type }); i >= 0 {
		guess = added[i]
	}
	if s.position < len(want) && m.sources[want[s.position]] == nil {
		guess = want[s.position]
	}
	message := fmt.Sprintf("It left the configuration, but its data is still in the table. If it was renamed, say so on the new column:%sTo drop it and its data:%sTo leave it in the table, unmanaged:%s",
		hcl(columnHCL(guess.Name, guess, renamedFromHCL(s.name()))), hcl(listHCL("drop_columns", path)), hcl(listHCL("keep_columns", path)))
	if m.at.named(m.drop, s.name()) || claimant != nil && m.at.named(m.drop, claimant.Name) {
		message += "The entry that drop_columns has is left over from an earlier swap, and covers nothing more. To use it again, apply once without it, and then put it back."
	} else if claimant != nil {
		message += fmt.Sprintf("The renamed_from of %s does not apply, because that name is taken. To put this column in that one's place, drop the other, which must have been declared:%s",
			claimant.Name, hcl(listHCL("drop_columns", m.at.path.Child(claimant.Name))))
	}
	m.refuse(CodeColumnRemoved, path, "%s", message)
}
