package evolve

import (
	"maps"
	"slices"
)

// PropertyChange is an edit of the properties that a configuration owns.
type PropertyChange struct {
	Set    map[string]string
	Remove []string
}

// PropertyChanges compares the properties that were declared with those that are.
func PropertyChanges(owned, want map[string]string) PropertyChange {
	var change PropertyChange
	change.Set, _ = PropertyChange{Set: want}.Against(owned)
	for _, key := range slices.Sorted(maps.Keys(owned)) {
		if _, kept := want[key]; !kept {
			change.Remove = append(change.Remove, key)
		}
	}
	return change
}

// Against leaves out what is so already. Neither result is nil.
func (c PropertyChange) Against(live map[string]string) (set map[string]string, remove []string) {
	set, remove = map[string]string{}, []string{}
	for key, value := range c.Set {
		if current, exists := live[key]; !exists || current != value {
			set[key] = value
		}
	}
	for _, key := range c.Remove {
		if _, exists := live[key]; exists {
			remove = append(remove, key)
		}
	}
	return set, remove
}

func (p *planner) diffProperties() {
	p.properties = PropertyChanges(p.owned.Properties, p.want.Properties)
	for _, key := range slices.Sorted(maps.Keys(p.properties.Set)) {
		p.step(Step{Kind: SetProperty, To: key})
	}
	for _, key := range p.properties.Remove {
		p.step(Step{Kind: RemoveProperty, To: key})
	}
}
