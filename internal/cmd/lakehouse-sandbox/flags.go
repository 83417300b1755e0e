package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-lakehouse/internal/sandbox"
)

type config struct {
	sandbox.Options
	envFile                         string
	apiDelay, catalogDelay, s3Delay time.Duration
	tokenDelay                      time.Duration
	fault                           *sandbox.Fault
	faultMatch                      regexp.Regexp
	faultEvery                      int64
	faultLanded                     bool
}

func parseFlags(args []string, out io.Writer) (*config, error) {
	var c config
	flags := flag.NewFlagSet("lakehouse-sandbox", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.StringVar(&c.Addr, "addr", "127.0.0.1:0", "loopback `address` to listen on; port 0 takes a free one")
	flags.StringVar(&c.Dir, "dir", "", "`directory` that keeps the data between runs (default: a temporary one)")
	flags.StringVar(&c.envFile, "env-file", "", "`file` that holds the provider's settings as KEY=VALUE lines while the sandbox is ready")
	flags.BoolVar(&c.WriteLimits, "write-limits", false, "enforce R2's limits on catalog writes, such as 10 new tables a minute")
	flags.BoolVar(&c.APILimit, "api-limit", false, "enforce the limit of 1,200 API requests in five minutes")
	flags.Float64Var(&c.ClockSpeed, "clock-speed", 1, "run the limits' clock this many `times` faster")
	flags.DurationVar(&c.apiDelay, "api-delay", 0, "delay added to each API request")
	flags.DurationVar(&c.catalogDelay, "catalog-delay", 0, "delay added to each catalog request")
	flags.DurationVar(&c.s3Delay, "s3-delay", 0, "delay added to each S3 request")
	flags.DurationVar(&c.tokenDelay, "token-delay", 0, "time until a new token's permissions work")
	kinds := strings.Join(slices.Sorted(maps.Keys(sandbox.Faults)), ", ")
	flags.Func("fault", "fail requests in this `way`: "+kinds, func(name string) error {
		fault, known := sandbox.Faults[name]
		if !known {
			return errors.New("choose one of " + kinds)
		}
		c.fault = &fault
		return nil
	})
	flags.TextVar(&c.faultMatch, "fault-match", regexp.MustCompile(""), "fail only requests whose \"SERVICE METHOD PATH\" matches this `regexp`, such as \"^catalog POST\"")
	flags.Int64Var(&c.faultEvery, "fault-every", 3, "fail every `n`th matching request")
	flags.BoolVar(&c.faultLanded, "fault-landed", false, "let a failing request take effect, and lose only its reply")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %q; -help lists the flags", flags.Arg(0))
	case !(c.ClockSpeed > 0):
		return nil, errors.New("-clock-speed must be above 0")
	case c.faultEvery < 1:
		return nil, errors.New("-fault-every must be at least 1")
	}
	return &c, nil
}

func (c *config) apply(box *sandbox.Sandbox) {
	box.SetDelay(sandbox.API, c.apiDelay)
	box.SetDelay(sandbox.Catalog, c.catalogDelay)
	box.SetDelay(sandbox.S3, c.s3Delay)
	box.SetTokenDelay(c.tokenDelay)
	if c.fault == nil {
		return
	}
	c.fault.Landed = c.faultLanded
	var matched atomic.Int64
	box.SetFaults(func(request sandbox.Request) *sandbox.Fault {
		if c.faultMatch.MatchString(string(request.Service)+" "+request.String()) && matched.Add(1)%c.faultEvery == 0 {
			return c.fault
		}
		return nil
	})
}
