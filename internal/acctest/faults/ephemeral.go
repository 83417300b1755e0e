package faults

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"terraform-provider-lakehouse/internal/acctest"
)

// EphemeralMatrix fails each request of opening and closing an ephemeral resource in every way.
// Neither step gets a second try in a run, so both must succeed. check then gets what had been opened.
func EphemeralMatrix(t *testing.T, typeName, body string, check func(t *testing.T, box *acctest.Sandbox, opened func(path string) acctest.JSON)) {
	t.Helper()
	clean := acctest.NewSandbox(t)
	openAndClose(t, clean, typeName, body)
	all := injectionsInto(clean.Requests())
	require.NotEmpty(t, all, "%s makes no request", typeName)

	var cases errgroup.Group
	cases.SetLimit(parallelCases)
	for _, fault := range all {
		cases.Go(func() error {
			t.Run(fault.String(), func(t *testing.T) {
				box := acctest.NewSandbox(t)
				fired := fault.arm(box)
				opened := openAndClose(t, box, typeName, body)
				require.True(t, fired(), "the request never came")
				check(t, box, opened.Get)
			})
			return nil
		})
	}
	require.NoError(t, cases.Wait())
	t.Logf("%d faults injected", len(all))
}

func openAndClose(t *testing.T, box *acctest.Sandbox, typeName, body string) *Instance {
	t.Helper()
	i := &Instance{RequestTimeout: hangTimeout, t: t, box: box, schema: schemas().EphemeralResourceSchemas[typeName]}
	server := i.start()
	opened, err := server.OpenEphemeralResource(t.Context(), &tfprotov6.OpenEphemeralResourceRequest{TypeName: typeName, Config: encode(t, i.schema, parseBody(t, i.schema, body))})
	require.NoError(t, err)
	require.Empty(t, opened.Diagnostics)
	closed, err := server.CloseEphemeralResource(t.Context(), &tfprotov6.CloseEphemeralResourceRequest{TypeName: typeName, Private: opened.Private})
	require.NoError(t, err)
	require.Empty(t, closed.Diagnostics)
	i.state = decode(t, i.schema, opened.Result)
	return i
}
