package inspect_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/inspect"
)

func manyManifests(t *testing.T, count int) *acctest.Synthetic {
	t.Helper()
	s := orders(t, 2)
	manifests := make([]iceberg.ManifestFile, count)
	for i := range manifests {
		manifests[i] = s.Manifest(s.File(strconv.Itoa(i), data, 1, 1, strconv.Itoa(i)))
	}
	s.Commit(table.OpAppend, manifests...)
	return s
}

func TestConcurrentAndLaterReadsFetchEachFileOnce(t *testing.T) {
	s := manyManifests(t, 100)
	reader := open(t, s)
	var group sync.WaitGroup
	errs := make([]error, 4)
	for i := range errs {
		group.Go(func() { _, errs[i] = reader.Partitions(t.Context(), all) })
	}
	group.Wait()
	require.Equal(t, make([]error, 4), errs)
	require.EqualValues(t, 100, files(t, reader, all).Total)
	require.Len(t, s.TakeReads(), 101)
}

func TestManifestsAreNotFetchedAgainWhenTheyOutgrowTheCache(t *testing.T) {
	s := orders(t, 2)
	manifests, noise := make([]iceberg.ManifestFile, 30), make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for i := range manifests {
		manifests[i] = s.Manifest(s.File(strconv.Itoa(i), data, 1, 1, "eu").LowerBoundValues(map[int][]byte{2: noise}))
	}
	s.Commit(table.OpAppend, manifests...)
	reader := open(t, s)
	require.Equal(t, files(t, reader, all), files(t, reader, all))
	require.Len(t, slices.DeleteFunc(s.TakeReads(), func(read string) bool { return read == "metadata/snap-1.avro" }), 30)
}

func TestManifestTooLargeForADigest(t *testing.T) {
	s := orders(t, 2)
	added := make([]*iceberg.DataFileBuilder, 1500)
	for i := range added {
		added[i] = s.File(strconv.Itoa(i)+strings.Repeat("x", 8000), data, 1, 1, "eu")
	}
	s.Commit(table.OpAppend, s.Manifest(added...))
	require.EqualValues(t, 1500, files(t, open(t, s), inspect.Query{}).Total)
	require.Len(t, s.TakeReads(), 2)
}

func TestFilterOpensOnlyManifestsThatCanMatch(t *testing.T) {
	s := manyManifests(t, 20)
	require.EqualValues(t, 1, files(t, open(t, s), where("region", new("7"))).Total)
	require.Equal(t, []string{"metadata/snap-1.avro", "metadata/m7.avro"}, s.TakeReads())
}

func TestCancelledScanIsAnErrorAndSpoilsNoOther(t *testing.T) {
	reader := open(t, manyManifests(t, 20))
	_, err := reader.Manifests(t.Context())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for range 20 {
		_, err = reader.Partitions(ctx, all)
		require.ErrorIs(t, err, context.Canceled)
	}
	require.EqualValues(t, 20, files(t, reader, all).Total)
}
