# callmemory and all that it needs, on one host. See docs/operations.md.
#
#   sh deploy/make-env.sh
#   docker compose up --build --detach

name: callmemory

x-container: &container
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local # rotates, as the default does not

x-step: &step
  <<: *container
  restart: on-failure:10

x-probe: &probe
  interval: 5s
  timeout: 10s
  retries: 6
  start_period: 2m

x-callmemory: &callmemory
  <<: *container
  build:
    context: .
    args:
      EMBEDDING_MODEL: ${CALLMEMORY_EMBEDDING_MODEL:-Xenova/all-MiniLM-L6-v2}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 45s
  environment:
    CALLMEMORY_MASTER_KEY: ${CALLMEMORY_MASTER_KEY:?run sh deploy/make-env.sh}
    CALLMEMORY_DATABASE_URL: postgresql://callmemory:${RECORDS_PASSWORD:?}@postgres:5432/callmemory
    CALLMEMORY_TEMPORAL_ADDRESS: temporal:7233
    CALLMEMORY_TEMPORAL_UI_URL: http://127.0.0.1:${TEMPORAL_UI_PORT:-8233}
    CALLMEMORY_INDEX: weaviate
    CALLMEMORY_WEAVIATE_URL: http://weaviate:8080
    CALLMEMORY_WEAVIATE_GRPC_ADDRESS: weaviate:50051
    CALLMEMORY_WEAVIATE_API_KEY: ${WEAVIATE_API_KEY:?}
    CALLMEMORY_AUDIO_URL: s3://callmemory/audio
    CALLMEMORY_LEDGER_URL: s3://callmemory/ledger
    CALLMEMORY_METRICS_PORT: 9464
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ALLOW_HTTP: "true"
    AWS_REGION: us-east-1
    AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?}
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?}
    # Passed on, if .env or the shell sets them.
    ANTHROPIC_API_KEY:
    ANTHROPIC_BASE_URL:
    CALLMEMORY_EXTRACTOR:
    CALLMEMORY_CLAUDE_PROVIDER:
    CALLMEMORY_CLAUDE_MODEL:
    CALLMEMORY_CLAUDE_EFFORT:
    CALLMEMORY_CLAUDE_REQUESTS_PER_MINUTE:
    AWS_BEARER_TOKEN_BEDROCK:
    ANTHROPIC_BEDROCK_BASE_URL:
    OPENAI_BASE_URL:
    OPENAI_API_KEY:
    CALLMEMORY_OPENAI_MODEL:
    CALLMEMORY_DATABASE_CONNECTIONS:
    CALLMEMORY_PREPARE_DEADLINE_MS:
    CALLMEMORY_RECALL_DEADLINE_MS:
    CALLMEMORY_REQUESTS_PER_SECOND:
    CALLMEMORY_SHARD_IDLE_MINUTES:
    CALLMEMORY_SWEEP_MINUTES:
    CALLMEMORY_EVENT_NETWORKS:
    CALLMEMORY_LOG_LEVEL:
    OTEL_EXPORTER_OTLP_ENDPOINT:
    OTEL_EXPORTER_OTLP_HEADERS:
    OTEL_TRACES_SAMPLER:
    OTEL_TRACES_SAMPLER_ARG:
  depends_on:
    migrate: {condition: service_completed_successfully}
    temporal-namespace: {condition: service_completed_successfully}
    s3-bucket: {condition: service_completed_successfully}
    weaviate: {condition: service_healthy}

services:
  gateway:
    <<: *callmemory
    command: [serve]
    ports: ["127.0.0.1:${GATEWAY_PORT:-8080}:8080"]
    healthcheck:
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8080/readyz')"]

  worker:
    <<: *callmemory
    command: [worker]
    deploy: {replicas: 2}
    healthcheck: # A worker serves its metrics only once it is taking work.
      <<: *probe
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:9464/metrics').read()"]

  migrate:
    <<: [*step, *callmemory]
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    <<: *container
    image: postgres:17.6-alpine
    user: postgres
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
      RECORDS_PASSWORD: ${RECORDS_PASSWORD:?}
      TEMPORAL_PASSWORD: ${TEMPORAL_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck: # Over TCP, which the server that runs databases.sql does not listen on.
      <<: *probe
      test: [CMD, pg_isready, --host=127.0.0.1]

  temporal-schema:
    <<: *step
    image: temporalio/admin-tools:1.31.0
    environment:
      SQL_PASSWORD: ${TEMPORAL_PASSWORD:?}
    entrypoint: [sh, -euc]
    command:
      - |
        bring_up_to_date() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        bring_up_to_date temporal temporal
        bring_up_to_date temporal_visibility visibility
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    <<: *container
    image: temporalio/server:1.31.0
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_PASSWORD:?}
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: 128 # fixed for good at the first start
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/config/dynamicconfig/callmemory.yaml
      TEMPORAL_VERSION_CHECK_DISABLED: 1
    volumes:
      - ./deploy/temporal.yaml:/etc/temporal/config/dynamicconfig/callmemory.yaml:ro
    ports: ["127.0.0.1:${TEMPORAL_PORT:-7233}:7233"]
    healthcheck:
      <<: *probe
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}

  temporal-namespace:
    <<: *step
    image: temporalio/admin-tools:1.31.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [sh, -euc]
    command:
      - |
        until temporal operator cluster health; do sleep 2; done
        temporal operator namespace describe --namespace default ||
          temporal operator namespace create --namespace default --retention 720h
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    <<: *container
    image: temporalio/ui:2.49.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
    ports: ["127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
    depends_on:
      temporal: {condition: service_healthy}

  weaviate:
    <<: *container
    image: semitechnologies/weaviate:1.35.2
    user: "65534:65534"
    cap_drop: [ALL]
    environment:
      DISABLE_TELEMETRY: "true"
      GO_PROFILING_DISABLE: "true"
      API_BASED_MODULES_DISABLED: "true"
      DEFAULT_VECTORIZER_MODULE: none
      AUTOSCHEMA_ENABLED: "false"
      # BlockMax WAND prunes a rare word's matches while they are not yet flushed to disk.
      USE_BLOCKMAX_WAND: "false"
      # Each half of a hybrid search otherwise loads 100 objects, however few are asked for.
      QUERY_HYBRID_MAXIMUM_RESULTS: 32
      PERSISTENCE_DATA_PATH: /var/tmp/weaviate
      # A lone node, which must know itself again when its container has another address.
      CLUSTER_HOSTNAME: node1
      CLUSTER_IN_LOCALHOST: "true"
      CLUSTER_BIND_ADDR: 127.0.0.1
      CLUSTER_ADVERTISE_ADDR: 127.0.0.1
      RAFT_JOIN: node1:8300
      RAFT_BOOTSTRAP_EXPECT: 1
      RAFT_TIMEOUTS_MULTIPLIER: 1
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_USERS: callmemory
      AUTHENTICATION_APIKEY_ALLOWED_KEYS: ${WEAVIATE_API_KEY:?}
      CLUSTER_BASIC_AUTH_USERNAME: callmemory
      CLUSTER_BASIC_AUTH_PASSWORD: ${WEAVIATE_CLUSTER_PASSWORD:?}
    # A new volume takes the mode of the image's folder, and this one needs no root to write to.
    volumes: [weaviate:/var/tmp]
    ulimits:
      nofile: 524288 # each shard holds up to five files open
    stop_grace_period: 1m
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/v1/.well-known/ready"]

  s3:
    <<: *container
    image: chrislusf/seaweedfs:4.18 # Its entry point gives up root, and sets -dir=/data.
    command:
      - server
      # Only S3 leaves the container: the other parts take requests that are not signed.
      - -ip=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.iam=false
      - -s3.port.iceberg=0
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -volume.preStopSeconds=0
    environment:
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?}
      WEED_MASTER_VOLUME_GROWTH_COPY_1: 1
      # S3's gRPC port shares its address, lets anyone add a user, and cannot be switched off.
      # These make it require TLS, with no certificate, so that no connection to it succeeds.
      WEED_GRPC_S3_CERT: /dev/null
      WEED_GRPC_S3_KEY: /dev/null
      WEED_GRPC_CA: /dev/null
    volumes: [s3:/data]
    stop_grace_period: 30s
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  s3-bucket:
    <<: *step
    image: chrislusf/seaweedfs:4.18
    user: "65534:65534"
    environment:
      BUCKET: http://s3:8333/callmemory
      KEYS: ${S3_ACCESS_KEY:?}:${S3_SECRET_KEY:?}
    entrypoint: [sh, -euc]
    command:
      - |
        ask() { curl --fail --silent --aws-sigv4 aws:amz:us-east-1:s3 --user "$$KEYS" "$$@"; }
        ask --head "$$BUCKET" || ask --show-error --request PUT "$$BUCKET"
    depends_on:
      s3: {condition: service_healthy}

volumes:
  postgres:
  s3:
  weaviate:
