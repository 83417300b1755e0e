package inspect

import (
	"bytes"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxNamedFiles is how many missing files get a finding of their own.
const maxNamedFiles = 100

// fileSet holds locations by their hashes, which keeps millions small.
type fileSet struct {
	seed maphash.Seed
	// home is the table's folder. Files in it are one group, and any others are grouped by bucket.
	home   []byte
	groups map[string]*fileGroup
}

// fileGroup is what one listing covers.
type fileGroup struct {
	commonPrefix []byte
	hashes       map[uint64]struct{}
}

func newFileSet(tableLocation string) *fileSet {
	return &fileSet{seed: maphash.MakeSeed(), home: []byte(strings.TrimRight(tableLocation, "/") + "/"), groups: map[string]*fileGroup{}}
}

func (s *fileSet) add(location []byte) {
	name := s.home
	if !bytes.HasPrefix(location, name) {
		name = bucketOf(location)
	}
	group := s.groups[string(name)]
	if group == nil {
		group = &fileGroup{bytes.Clone(location), map[uint64]struct{}{}}
		s.groups[string(name)] = group
	}
	for !bytes.HasPrefix(location, group.commonPrefix) {
		group.commonPrefix = group.commonPrefix[:len(group.commonPrefix)-1]
	}
	group.hashes[maphash.Bytes(s.seed, location)] = struct{}{}
}

func bucketOf(location []byte) []byte {
	_, rest, _ := bytes.Cut(location, []byte("://"))
	_, key, _ := bytes.Cut(rest, []byte("/"))
	return location[:len(location)-len(key)]
}

// checkPresent lists storage and strikes off what it finds. Only if something is left are the manifests read again, for its name.
func (f *findings) checkPresent(ctx context.Context, r *Reader, manifests []*Manifest, live *fileSet) error {
	const path = "verify_files"
	missing := map[uint64]struct{}{}
	for _, name := range slices.Sorted(maps.Keys(live.groups)) {
		group := live.groups[name]
		// A common prefix can end in the middle of a character, and some stores list whole folders only.
		folder := group.commonPrefix[:bytes.LastIndexByte(group.commonPrefix, '/')+1]
		if err := r.storage.List(ctx, string(folder), func(location string) { delete(group.hashes, maphash.String(live.seed, location)) }); err != nil {
			f.add(Indeterminate, path, "", "", "Cannot list %s: %s.", printable(folder), printable([]byte(err.Error())))
			continue
		}
		maps.Copy(missing, group.hashes)
	}
	if len(missing) == 0 {
		return ctx.Err()
	}
	first := firstEntries{limit: maxNamedFiles}
	err := r.scan(ctx, manifests, scan{visit: func(e *entry) {
		if _, gone := missing[maphash.Bytes(live.seed, e.path)]; gone {
			first.offer(e)
		}
	}})
	first.trim()
	named := map[string]bool{}
	for _, e := range first.entries {
		if location := printable(e.path); !named[location] {
			named[location] = true
			f.add(FileMissing, location, "present", "missing", "The live %s file %s is missing from storage.", strings.ReplaceAll(e.content.String(), "_", " "), location)
		}
	}
	if len(missing) > len(named) {
		f.add(FileMissing, path, "0", strconv.Itoa(len(missing)), "%d live files are missing from storage, of which %d are named.", len(missing), len(named))
	}
	return err
}
