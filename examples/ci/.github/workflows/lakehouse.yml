name: Lakehouse

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read
  pull-requests: write

concurrency: lakehouse-${{ github.ref }}-${{ github.event_name }}

defaults:
  run:
    shell: bash

jobs:
  terraform:
    runs-on: ubuntu-latest
    # Each environment has its own CLOUDFLARE_API_TOKEN. Only production's can write.
    environment: ${{ github.event_name == 'push' && 'production' || 'read-only' }}
    env:
      CLOUDFLARE_ACCOUNT_ID: ${{ vars.CLOUDFLARE_ACCOUNT_ID }}
      TF_IN_AUTOMATION: "1"
      TF_INPUT: "0"
    steps:
      - uses: actions/checkout@8e8c483db84b4bee98b60c0593521ed34d9990e8 # v6.0.1
      - uses: hashicorp/setup-terraform@b9cd54a3c349d3f38e8881555d616ced269862dd # v3.1.2
        with:
          terraform_version: 1.15.5
          terraform_wrapper: false

      - uses: actions/checkout@8e8c483db84b4bee98b60c0593521ed34d9990e8 # v6.0.1
        with:
          repository: ${{ vars.LAKEHOUSE_REPOSITORY }}
          ref: ${{ vars.LAKEHOUSE_REF }}
          path: provider
      - uses: actions/setup-go@4dc6199c7b1a012772edbd06daecab0f50c9053c # v6.1.0
        with:
          go-version-file: provider/go.mod
          cache-dependency-path: provider/go.sum
      - name: Install the provider and the sandbox
        run: |
          make -C provider install build
          echo "$PWD/provider/bin" >> "$GITHUB_PATH"

      - if: github.event_name == 'pull_request'
        uses: actions/checkout@8e8c483db84b4bee98b60c0593521ed34d9990e8 # v6.0.1
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Rehearse
        if: github.event_name == 'pull_request'
        run: |
          lakehouse-sandbox -env-file sandbox.env > /dev/null &
          sandbox=$!
          trap 'kill "$sandbox"; wait' EXIT
          until [ -f sandbox.env ]; do kill -0 "$sandbox"; sleep 0.1; done
          set -a
          # shellcheck source=/dev/null
          . ./sandbox.env
          terraform init -backend=false -test-directory=rehearsal
          terraform test -test-directory=rehearsal

      - name: Plan
        if: github.event_name != 'schedule'
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
        run: |
          terraform init
          terraform plan -out=tfplan
          terraform show -json tfplan | jq -r '
            .resource_changes[]
            | select(.mode == "managed" and .change.actions != ["no-op"])
            | "**\(.change.actions | join(" and "))** `\(.address)`",
              (.change | select(.after_unknown.last_migration == true) | "- steps known only at apply"),
              (.change | select(.after.last_migration != .before.last_migration) | .after.last_migration[]? | "- `\(.)`"),
              ""' > changes.md
      - name: Comment
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          [ -s changes.md ] || echo "No changes." > changes.md
          gh pr comment "$NUMBER" --body-file changes.md --edit-last --create-if-none

      - name: Apply
        if: github.event_name == 'push'
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
        run: terraform apply tfplan

      - name: Check for drift
        if: github.event_name == 'schedule'
        env:
          CLOUDFLARE_API_TOKEN: ${{ secrets.CLOUDFLARE_API_TOKEN }}
        run: |
          terraform init
          terraform plan -detailed-exitcode
