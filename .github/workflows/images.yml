# The only place where published images are built. Every other tag points at one of these.
name: Images

on:
  workflow_call:

jobs:
  build:
    runs-on: ubuntu-24.04
    permissions: { contents: read, packages: write, id-token: write, attestations: write }
    strategy:
      matrix:
        program:
          - cli
          - issuer
          - partner-portal
          - registry-authoring
          - trust-list
          - verifier-management
          - verifier-oid4vp
          - wallet-sign-in
          - webhook-dispatcher
    steps:
      - uses: actions/checkout@v5
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - id: names
        env:
          PROGRAM: ${{ matrix.program }}
        run: |
          echo "image=ghcr.io/${GITHUB_REPOSITORY,,}/$PROGRAM" >> "$GITHUB_OUTPUT"
          echo "version=$(jq -r .version package.json)" >> "$GITHUB_OUTPUT"
      - id: build
        uses: docker/build-push-action@v6
        with:
          context: .
          file: docker/Dockerfile
          platforms: linux/amd64,linux/arm64
          build-args: |
            PROGRAM=${{ matrix.program }}
            VERSION=${{ steps.names.outputs.version }}
            REVISION=${{ github.sha }}
            SOURCE=${{ github.server_url }}/${{ github.repository }}
          tags: ${{ steps.names.outputs.image }}:sha-${{ github.sha }}
          push: true
          sbom: true
          provenance: mode=max
      - uses: actions/attest-build-provenance@v3
        with:
          subject-name: ${{ steps.names.outputs.image }}
          subject-digest: ${{ steps.build.outputs.digest }}
          push-to-registry: true

  dev:
    if: github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-24.04
    permissions: { contents: read, packages: write }
    steps:
      - uses: actions/checkout@v5
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: .github/promote "ghcr.io/${GITHUB_REPOSITORY,,}" dev
