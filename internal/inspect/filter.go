package inspect

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-lakehouse/internal/tabledef"
)

// PartitionValues are keyed by partition field name. Nil is null.
type PartitionValues map[string]*string

// partitionFilter keeps the files that have given partition values. Nil keeps all.
type partitionFilter struct {
	// bySpec lacks the specs that lack one of the fields.
	bySpec map[int]conditions
}

type conditions []condition

type condition struct {
	// index is into the spec's fields.
	index int
	want  datum
	// composed marks text beyond ASCII: Terraform puts every string in Unicode's composed form, and tables need not.
	composed bool
	// ordered marks a value that all writers order alike, so that a manifest's bounds can rule it out.
	ordered bool
}

func (r *Reader) newPartitionFilter(values PartitionValues) (*partitionFilter, error) {
	if len(values) == 0 {
		return nil, nil //nolint:nilnil // no filter
	}
	bySpec := map[int]conditions{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		field, err := r.partitionField(name)
		if err != nil {
			return nil, err
		}
		c := condition{}
		if text := values[name]; text != nil {
			if c.want, err = field.values.parse(*text); err != nil {
				return nil, fmt.Errorf("%q is not a value of the partition field %s: %w", *text, field.Name, err)
			}
			kind := field.values.class
			c.composed = kind == classString && utf8.RuneCount(c.want) != len(c.want)
			c.ordered = !c.composed && slices.Contains([]class{classInteger, classTemporal, classDecimal, classString}, kind)
		}
		for id, fields := range r.specs {
			// A field that was renamed is still the same transform of the same column.
			c.index = slices.IndexFunc(fields, func(f partitionField) bool { return f.SourceID == field.SourceID && f.Transform == field.Transform })
			if c.index >= 0 {
				bySpec[id] = append(bySpec[id], c)
			}
		}
	}
	maps.DeleteFunc(bySpec, func(_ int, c conditions) bool { return len(c) < len(values) })
	return &partitionFilter{bySpec}, nil
}

// partitionField looks in the current spec first, and then in the others, newest first.
func (r *Reader) partitionField(name string) (partitionField, error) {
	all := slices.Clone(r.specs[r.table.SpecID])
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(r.specs))) {
		all = append(all, r.specs[id]...)
	}
	names := make([]string, len(all))
	for i, field := range all {
		names[i] = field.Name
	}
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, strings.TrimSpace(name)) })
	}
	switch {
	case i >= 0:
		return all[i], nil
	case len(all) == 0:
		return partitionField{}, fmt.Errorf("%q is not a partition field: the table has never been partitioned. Remove the partition filter", name)
	}
	slices.Sort(names)
	return partitionField{}, fmt.Errorf("%q is not a partition field of the table.%s It has %q", name, tabledef.Suggest(name, names), slices.Compact(names))
}

func (f *partitionFilter) on(specID int) conditions {
	if f == nil {
		return nil
	}
	return f.bySpec[specID]
}

func (f *partitionFilter) covers(specID int) bool {
	return f == nil || f.bySpec[specID] != nil
}

func (f *partitionFilter) mayMatch(m *Manifest) bool {
	for _, c := range f.on(m.SpecID) {
		if c.index >= len(m.summaries) {
			continue
		}
		s := m.summaries[c.index]
		if c.want == nil && !s.containsNull ||
			c.ordered && (s.lower != nil && bytes.Compare(c.want, s.lower) < 0 || s.upper != nil && bytes.Compare(c.want, s.upper) > 0) {
			return false
		}
	}
	return f.covers(m.SpecID)
}

func (cs conditions) match(partition tuple) bool {
	for _, c := range cs {
		value := partition.at(c.index)
		if c.composed && value != nil {
			value = norm.NFC.Bytes(value)
		}
		if (value == nil) != (c.want == nil) || !bytes.Equal(value, c.want) {
			return false
		}
	}
	return true
}

// uncoveredSpecs are the specs that have live files and lack a field of the filter. Those files may hold rows of the partition.
func (f *partitionFilter) uncoveredSpecs(manifests []*Manifest) []int {
	specs := map[int]bool{}
	for _, m := range manifests {
		if !f.covers(m.SpecID) && !m.onlyDeleted() {
			specs[m.SpecID] = true
		}
	}
	return slices.Sorted(maps.Keys(specs))
}

func (r *Reader) partitionValues(specID int, partition tuple) PartitionValues {
	values := make(PartitionValues, len(r.specs[specID]))
	for _, field := range r.specs[specID] {
		var d datum
		d, partition = partition.next()
		values[field.Name] = field.values.text(d)
	}
	return values
}
