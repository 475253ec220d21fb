version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule: { interval: weekly }
    groups:
      minor: { update-types: [minor, patch] }
    # Their next major versions need Node 22, or are outside the peer ranges of nx and typescript-eslint.
    ignore:
      - { dependency-name: undici, update-types: ['version-update:semver-major'] }
      - { dependency-name: commander, update-types: ['version-update:semver-major'] }
      - { dependency-name: canonicalize, update-types: ['version-update:semver-major'] }
      - { dependency-name: fast-check, update-types: ['version-update:semver-major'] }
      - { dependency-name: typescript, update-types: ['version-update:semver-major'] }
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
  - package-ecosystem: docker-compose
    directory: /docker
    schedule: { interval: weekly }
