# One image for each program. From the repository's root:
#   docker build -f docker/Dockerfile --build-arg PROGRAM=issuer -t svc-trust/issuer .
# PROGRAM is a folder of services/, or cli. The Compose file also builds identity-provider, for its demo sign-in.
ARG BASE=docker.io/library/node:24-slim

FROM ${BASE} AS packages
RUN apt-get update -qq \
 && apt-get install -y -qq --no-install-recommends g++ make python3 >/dev/null \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /src
COPY package.json package-lock.json ./
# The PKCS#11 addon is the only package that may run a script. It compiles against this image's own headers.
RUN npm ci --ignore-scripts --no-audit --no-fund \
 && npm_config_nodedir=/usr/local npm rebuild pkcs11js \
 && mkdir -p /addon/build/Release \
 && cd node_modules/pkcs11js \
 && cp package.json index.js LICENSE* /addon \
 && cp build/Release/pkcs11.node /addon/build/Release

FROM packages AS bundles
COPY . .
RUN bundle() { node tools/bootstrap/bundle-standalone.js "$1" "/out/$2" && cp LICENSE "/out/$2"; } \
 && for service in $(ls services); do bundle "services/$service/src/main.ts" "$service" || exit 1; done \
 && bundle tools/cli/src/svc-trust/main.ts cli \
 && bundle tools/cli/src/didtoolbox/main.ts cli/didtoolbox \
 && bundle tools/stack/src/identity-provider/main.ts identity-provider \
 && for signer in issuer trust-list verifier-oid4vp; do \
      mkdir -p "/out/$signer/node_modules" && cp -r /addon "/out/$signer/node_modules/pkcs11js" || exit 1; \
    done

FROM ${BASE} AS runtime
# A new volume at /work takes its owner from here, so that the CLI can write keys to it.
RUN rm -rf /usr/local/lib/node_modules /usr/local/include /opt/yarn* \
      /usr/local/bin/npm /usr/local/bin/npx /usr/local/bin/corepack /usr/local/bin/yarn* \
 && install -d -o 1000 -g 1000 /work
ENV NODE_ENV=production MALLOC_ARENA_MAX=1
WORKDIR /work
# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000

FROM runtime
ARG PROGRAM
ARG VERSION=dev
ARG REVISION
ARG SOURCE
# Without PROGRAM this finds no file, and the build fails here.
COPY --from=bundles /out/${PROGRAM}/main.mjs /app/
COPY --from=bundles /out/${PROGRAM} /app
LABEL org.opencontainers.image.title="svc-trust/${PROGRAM}" \
      org.opencontainers.image.description="SVC Trust: trust infrastructure for verifiable credentials" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.source="${SOURCE}"
EXPOSE 8080 9090
# Left to itself, V8 sizes its heap for the machine and not for the service.
ENTRYPOINT ["node", "--max-semi-space-size=16", "--max-old-space-size=256", "/app/main.mjs"]
