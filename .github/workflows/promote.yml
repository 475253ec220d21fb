# Moves a tag to the images of the chosen branch's head. CONTRIBUTING.md has the way from dev to stable.
name: Promote

on:
  workflow_dispatch:
    inputs:
      stage:
        description: The tag to move
        type: choice
        options: [staging, rc, stable]
      penetration_test:
        description: For stable, the reference of the penetration test that this release candidate passed
        type: string

permissions: {}

concurrency:
  group: promote-${{ inputs.stage }}

jobs:
  promote:
    if: github.ref == 'refs/heads/main' || startsWith(github.ref, 'refs/heads/release/')
    runs-on: ubuntu-24.04
    environment: ${{ inputs.stage }}
    permissions: { actions: read, contents: write, packages: write }
    env:
      GH_TOKEN: ${{ github.token }}
      STAGE: ${{ inputs.stage }}
      PENETRATION_TEST: ${{ inputs.penetration_test }}
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0 }
      # GitHub makes an environment on first use, with no reviewers, so its name alone proves no approval.
      - name: Require an approval and a penetration test
        if: inputs.stage == 'stable'
        run: |
          [ -n "$PENETRATION_TEST" ] || { echo "::error::Name the penetration test."; exit 1; }
          gh api "repos/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID/approvals" |
            jq -e 'any(.state == "approved")' ||
            { echo "::error::Nobody approved this run. Give the environment 'stable' required reviewers."; exit 1; }
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: .github/promote "ghcr.io/${GITHUB_REPOSITORY,,}" "$STAGE"
      - name: Open the release branch
        if: inputs.stage == 'rc' && github.ref == 'refs/heads/main'
        run: git push origin "HEAD:refs/heads/release/$(jq -r '.version | split(".")[:2] | join(".")' package.json)"
      - uses: azure/setup-helm@v4
        if: inputs.stage == 'stable'
      - name: Publish the chart and the release
        if: inputs.stage == 'stable'
        run: |
          version=$(jq -r .version package.json)
          yq -i ".annotations[\"svc-trust/image-registry\"] = \"ghcr.io/${GITHUB_REPOSITORY,,}\"" charts/svc-trust/Chart.yaml
          helm package charts/svc-trust
          helm push "svc-trust-$version.tgz" "oci://ghcr.io/${GITHUB_REPOSITORY,,}/charts"
          gh release create "v$version" "svc-trust-$version.tgz" --target "$GITHUB_SHA" --generate-notes \
            --notes "Penetration test: $PENETRATION_TEST"
