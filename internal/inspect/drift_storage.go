package inspect

import (
	"bytes"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	// maxNamedFiles is how many missing files get a finding of their own.
	maxNamedFiles = 100
	// A listing's pages come one after another, so a large folder is listed as ranges of about this many files, several at a time.
	filesPerRange  = 4000
	parallelRanges = 16
)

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
	// boundaries are a sample of the locations.
	boundaries []string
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
		group = &fileGroup{commonPrefix: bytes.Clone(location), hashes: map[uint64]struct{}{}}
		s.groups[string(name)] = group
	}
	for !bytes.HasPrefix(location, group.commonPrefix) {
		group.commonPrefix = group.commonPrefix[:len(group.commonPrefix)-1]
	}
	group.hashes[maphash.Bytes(s.seed, location)] = struct{}{}
	if len(group.hashes) > filesPerRange*(len(group.boundaries)+1) {
		group.boundaries = append(group.boundaries, string(location))
	}
}

// folder holds the whole group. Its common prefix could end in the middle of a character, and some stores list whole folders only.
func (g *fileGroup) folder() string {
	return string(g.commonPrefix[:bytes.LastIndexByte(g.commonPrefix, '/')+1])
}

// strikeOff takes out of a group the files that storage has.
func (s *fileSet) strikeOff(ctx context.Context, storage Storage, g *fileGroup, boundaries []string) error {
	var mu sync.Mutex
	ranges, rangeCtx := errgroup.WithContext(ctx)
	ranges.SetLimit(parallelRanges)
	starts := append([]string{""}, slices.Sorted(slices.Values(boundaries))...)
	for i, after := range starts {
		ranges.Go(func() error {
			return storage.List(rangeCtx, g.folder(), after, func(location string) bool {
				mu.Lock()
				defer mu.Unlock()
				delete(g.hashes, maphash.String(s.seed, location))
				return len(g.hashes) > 0 && (i+1 == len(starts) || location < starts[i+1])
			})
		})
	}
	if err := ranges.Wait(); err != nil || len(g.hashes) == 0 || len(boundaries) == 0 {
		return err
	}
	// Not every store lists in S3's order, so only a whole listing proves that a file is missing.
	return s.strikeOff(ctx, storage, g, nil)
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
		if err := live.strikeOff(ctx, r.storage, group, group.boundaries); err != nil {
			f.add(Indeterminate, path, "", "", "%s", printable(fmt.Appendf(nil, "Cannot list %s: %s.", group.folder(), err)))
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
