package avro

import (
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// sample mixes runs, near and far repeats, and bytes so unevenly likely that some get the longest codes.
func sample(random *rand.Rand) (content []byte) {
	for size := random.IntN(1 << random.IntN(19)); len(content) < size; {
		length := 1 + random.IntN(1<<random.IntN(10))
		if len(content) > 0 && random.IntN(2) == 0 {
			distance := 1 + random.IntN(min(len(content), 1<<random.IntN(16)))
			for range length {
				content = append(content, content[len(content)-distance])
			}
			continue
		}
		for range length {
			content = append(content, byte(random.ExpFloat64()*float64(1+size%40)))
		}
	}
	return content
}

// compressed is at any level, stored and Huffman-only among them, and in two parts with an empty stored block between.
func compressed(t testing.TB, random *rand.Rand, content []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	writer, err := flate.NewWriter(&out, random.IntN(12)-2)
	require.NoError(t, err)
	cut := random.IntN(len(content) + 1)
	for _, part := range [][]byte{content[:cut], content[cut:]} {
		_, err = writer.Write(part)
		require.NoError(t, err)
		require.NoError(t, writer.Flush())
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}

// agrees holds the inflater to the standard library, in what it refuses as in what it gives.
func agrees(t *testing.T, f *inflater, stream []byte) {
	t.Helper()
	want, wantErr := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(stream)), MaxBlockBytes+1))
	got, err := f.inflate(make([]byte, len(stream)%300), stream)
	require.Equal(t, wantErr != nil || len(want) > MaxBlockBytes, err != nil, "%v, %v: %x", wantErr, err, stream[:min(len(stream), 200)])
	require.True(t, err != nil || bytes.Equal(want, got))
}

func TestInflateAgreesWithTheStandardLibrary(t *testing.T) {
	random, f := rand.New(rand.NewPCG(3, 4)), new(inflater)
	for range 300 {
		stream := compressed(t, random, sample(random))
		agrees(t, f, stream)
		agrees(t, f, append(slices.Clip(stream), 1, 2, 3))
		for range 10 {
			agrees(t, f, stream[:random.IntN(len(stream))])
			damaged := slices.Clone(stream)
			damaged[random.IntN(min(len(damaged), 1<<random.IntN(12)))] ^= 1 << random.IntN(8)
			agrees(t, f, damaged)
		}
	}
}

func FuzzInflate(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		content := sample(random)
		f.Add(compressed(f, random, content[:min(len(content), 600)]))
	}
	f.Add([]byte{0x4b, 0x4c, 0x44, 0x02, 0x00}) // fixed codes
	f.Fuzz(func(t *testing.T, stream []byte) { agrees(t, new(inflater), stream) })
}
