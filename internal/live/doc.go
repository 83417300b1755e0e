// Package live checks the provider, and the sandbox's guesses, against a real Cloudflare account.
//
// It has only tests. They use the account of CLOUDFLARE_ACCOUNT_ID and CLOUDFLARE_API_TOKEN
// if LAKEHOUSE_LIVE is 1, and otherwise a sandbox of their own. All that they create is named
// lakehouse-live-<time>-<random> and deleted afterwards, by a later run if this one is killed.
package live
