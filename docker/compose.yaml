# The three stores, which `npm start` and `npm test` use on machines that have neither the servers nor conda.
# The profile `product` adds all services but wallet-sign-in, for an evaluation on this machine's loopback:
#   docker compose -f docker/compose.yaml --profile product up --build

# A DID names the registry's address, so `localhost` must mean the same in all containers: they share one network.
x-program: &program
  profiles: [product]
  network_mode: service:network
  read_only: true
  cap_drop: [ALL]
  restart: on-failure

x-service: &service
  <<: *program
  volumes: ['identities:/work:ro', '../tools/stack/demo:/demo:ro']

x-settings: &settings
  MONGODB_URL: mongodb://mongodb/?directConnection=true
  REDIS_URL: redis://redis
  AMQP_URL: amqp://guest:guest@rabbitmq
  MANAGEMENT_AUTH: none
  ALLOW_INSECURE_LOOPBACK: 'true'
  OPERATOR_TOKEN: for-an-evaluation-only

x-sign-in: &sign-in
  OIDC_ISSUER_URL: http://localhost:8417
  OIDC_CLIENT_ID: partner-portal
  OIDC_CLIENT_SECRET: for-an-evaluation-only

x-onboard: &onboard
  <<: *program
  build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: cli } }
  environment: *settings
  volumes: ['identities:/work']
  depends_on: [registry-authoring]

services:
  mongodb:
    image: mongo:8
    command: ['--replSet', 'rs0', '--bind_ip_all', '--wiredTigerCacheSizeGB', '0.5']
    ports: ['127.0.0.1:${SVC_MONGODB_PORT:-27017}:27017']
    volumes: ['mongodb:/data/db']
    restart: on-failure

  redis:
    image: redis:8
    # Nothing is saved: a snapshot could bring a used nonce back.
    command: ['redis-server', '--save', '', '--appendonly', 'no']
    ports: ['127.0.0.1:${SVC_REDIS_PORT:-6379}:6379']
    restart: on-failure

  rabbitmq:
    image: rabbitmq:4
    # RabbitMQ finds its data by the host name.
    hostname: rabbitmq
    ports: ['127.0.0.1:${SVC_RABBITMQ_PORT:-5672}:5672']
    volumes: ['rabbitmq:/var/lib/rabbitmq']
    restart: on-failure

  replica-set:
    profiles: [product]
    image: mongo:8
    entrypoint: [mongosh, --quiet, 'mongodb://mongodb/?directConnection=true', --eval]
    command:
      - |
        try { rs.status() } catch { rs.initiate({ _id: 'rs0', members: [{ _id: 0, host: '127.0.0.1:27017' }] }) }
        while (!db.hello().isWritablePrimary) sleep(200)
    depends_on: [mongodb]
    restart: on-failure

  network:
    profiles: [product]
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: cli } }
    entrypoint: [sleep, infinity]
    init: true
    extra_hosts: ['host.docker.internal:host-gateway']
    ports: ['127.0.0.1:8410-8417:8410-8417']

  registry-authoring:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: registry-authoring } }
    environment:
      <<: *settings
      PORT: 8410
      OPERATIONS_PORT: 9410
      EXTERNAL_URL: http://localhost:8410
    depends_on:
      replica-set: { condition: service_completed_successfully }

  onboard-issuer:
    <<: *onboard
    command: >-
      onboard issuer --out issuer.env --registry-url http://localhost:8410 --wait 300
      --name 'Demo Issuer' --contact-email demo@example.org

  onboard-verifier:
    <<: *onboard
    command: >-
      onboard verifier --out verifier.env --registry-url http://localhost:8410 --wait 300
      --name 'Demo Verifier' --contact-email demo@example.org

  onboard-trust-anchor:
    <<: *onboard
    command: >-
      onboard trust-anchor --out trust-anchor.env --registry-url http://localhost:8410 --wait 300
      --name 'Demo Trust Anchor' --contact-email demo@example.org

  issuer:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: issuer } }
    environment:
      <<: *settings
      PORT: 8411
      OPERATIONS_PORT: 9411
      EXTERNAL_URL: http://localhost:8411
      ENV_FILE: issuer.env
      METADATA_CONFIG_FILE: /demo/issuer-metadata.json
    depends_on:
      onboard-issuer: { condition: service_completed_successfully }

  trust-list:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: trust-list } }
    environment:
      <<: *settings
      PORT: 8412
      OPERATIONS_PORT: 9412
      ENV_FILE: trust-anchor.env
    depends_on:
      onboard-trust-anchor: { condition: service_completed_successfully }

  verifier-management:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: verifier-management } }
    environment:
      <<: *settings
      PORT: 8413
      OPERATIONS_PORT: 9413
      EXTERNAL_URL: http://localhost:8414
      ENV_FILE: verifier.env
    depends_on:
      onboard-verifier: { condition: service_completed_successfully }

  verifier-oid4vp:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: verifier-oid4vp } }
    environment:
      <<: *settings
      PORT: 8414
      OPERATIONS_PORT: 9414
      ENV_FILE: verifier.env
      OPENID_CLIENT_METADATA_FILE: /demo/client-metadata.json
    depends_on:
      onboard-verifier: { condition: service_completed_successfully }

  webhook-dispatcher:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: webhook-dispatcher } }
    environment:
      <<: *settings
      PORT: 8415
      OPERATIONS_PORT: 9415
      WEBHOOK_ALLOWED_HOSTS: host.docker.internal
    depends_on:
      replica-set: { condition: service_completed_successfully }

  partner-portal:
    <<: *service
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: partner-portal } }
    environment:
      <<: [*settings, *sign-in]
      PORT: 8416
      OPERATIONS_PORT: 9416
      EXTERNAL_URL: http://localhost:8416
      REGISTRY_URL: http://localhost:8410
      TRUST_LIST_URL: http://localhost:8412
      OPERATOR_CLAIM: roles
      OPERATOR_CLAIM_VALUE: operator
    depends_on:
      replica-set: { condition: service_completed_successfully }

  identity-provider:
    <<: *program
    build: { context: .., dockerfile: docker/Dockerfile, args: { PROGRAM: identity-provider } }
    init: true
    environment:
      <<: *sign-in
      LISTEN_ADDRESS: 0.0.0.0
      PORTAL_URL: http://localhost:8416

volumes:
  mongodb:
  rabbitmq:
  identities:
