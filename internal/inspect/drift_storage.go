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

// fileSet holds locations by their hashes, which keeps millions small, and the few prefixes that cover them all.
type fileSet struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
	// home is the table's folder. Files in it are one group, and any others are grouped by bucket.
	home []byte
	// prefixes are each group's longest common one.
	prefixes map[string][]byte
}

func newFileSet(tableLocation string) *fileSet {
	return &fileSet{seed: maphash.MakeSeed(), hashes: map[uint64]struct{}{}, home: []byte(strings.TrimRight(tableLocation, "/") + "/"), prefixes: map[string][]byte{}}
}

func (s *fileSet) add(location []byte) {
	s.hashes[maphash.Bytes(s.seed, location)] = struct{}{}
	group := s.home
	if !bytes.HasPrefix(location, group) {
		group = bucketOf(location)
	}
	prefix, seen := s.prefixes[string(group)]
	if !seen {
		s.prefixes[string(group)] = bytes.Clone(location)
		return
	}
	for !bytes.HasPrefix(location, prefix) {
		prefix = prefix[:len(prefix)-1]
		s.prefixes[string(group)] = prefix
	}
}

func bucketOf(location []byte) []byte {
	_, rest, _ := bytes.Cut(location, []byte("://"))
	_, key, _ := bytes.Cut(rest, []byte("/"))
	return location[:len(location)-len(key)]
}

// checkPresent lists storage and strikes off what it finds. Only if something is left are the manifests read again, for its name.
func (f *findings) checkPresent(ctx context.Context, r *Reader, manifests []*Manifest, live *fileSet) error {
	const path = "verify_files"
	for _, group := range slices.Sorted(maps.Keys(live.prefixes)) {
		// A common prefix can end in the middle of a character, and some stores list whole folders only.
		prefix := string(live.prefixes[group][:bytes.LastIndexByte(live.prefixes[group], '/')+1])
		err := r.storage.List(ctx, prefix, func(location string) { delete(live.hashes, maphash.String(live.seed, location)) })
		if err != nil {
			f.add(Indeterminate, path, "", "", "Cannot list %s: %s", printable([]byte(prefix)), err)
			return ctx.Err()
		}
	}
	if len(live.hashes) == 0 {
		return nil
	}
	missing := len(live.hashes)
	first := firstEntries{limit: maxNamedFiles}
	err := r.scan(ctx, manifests, scan{visit: func(e *entry) {
		if _, gone := live.hashes[maphash.Bytes(live.seed, e.path)]; gone {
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
	if missing > len(named) {
		f.add(FileMissing, path, "0", strconv.Itoa(missing), "%d live files are missing from storage, of which %d are named.", missing, len(named))
	}
	return err
}
