package session_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/acctest"
	"terraform-provider-lakehouse/internal/provider/session"
	"terraform-provider-lakehouse/internal/sandbox"
)

// Two bursts, a plan's and its apply's, and three calls a second make 1,180 calls in five minutes.
func TestAPICallsArePaced(t *testing.T) {
	box := acctest.NewSandbox(t)
	box.NewCatalog("lake")
	box.ResetRequests()
	client, err := session.New(session.Settings{AccountID: sandbox.AccountID, APIToken: box.Token, APIBaseURL: box.APIURL}).Cloudflare()
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	for range 1200 {
		if _, err = client.Bucket(ctx, "lake"); err != nil {
			break
		}
	}
	require.ErrorIs(t, err, context.DeadlineExceeded)
	require.NotEmpty(t, box.Requests())
	require.LessOrEqual(t, len(box.Requests()), 140+3*3)
}
