package session

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

// defaultTimeout outlasts many of R2's one-minute write windows and the API's five-minute block.
const defaultTimeout = 30 * time.Minute

// Timeouts is the model of the `timeouts` attribute.
type Timeouts = timeouts.Value

// TimeoutsAttribute is every resource's `timeouts`.
func TimeoutsAttribute(ctx context.Context) schema.Attribute {
	describe := func(operation string) string {
		return "How long " + operation + " may take, waits for rate limits included, such as `90s` or `1h`. Defaults to `30m`."
	}
	return timeouts.Attributes(ctx, timeouts.Opts{
		Create: true, Read: true, Update: true, Delete: true,
		CreateDescription: describe("creating"), ReadDescription: describe("refreshing"),
		UpdateDescription: describe("updating"), DeleteDescription: describe("destroying"),
	})
}

// Deadline bounds an operation by one of a Timeouts' methods, as in Deadline(ctx, model.Timeouts.Create, &diags).
func Deadline(ctx context.Context, limit func(context.Context, time.Duration) (time.Duration, diag.Diagnostics), diags *diag.Diagnostics) (context.Context, context.CancelFunc) {
	timeout, problems := limit(ctx, defaultTimeout)
	diags.Append(problems...)
	return context.WithTimeout(ctx, timeout)
}
