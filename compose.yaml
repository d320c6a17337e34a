# Put POSTGRES_PASSWORD and any AI_MEMORY_* settings in .env, then: docker compose up -d
name: ai-memory

x-role: &role
  build: .
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgresql://ai_memory@postgres/ai_memory
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password in .env}
    AI_MEMORY_PORT: "8000"
  volumes:
    - downloads:/var/cache/ai-memory
  depends_on:
    postgres:
      condition: service_healthy

services:
  web:
    <<: *role
    command: web
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/healthz")
      interval: 10s
      start_period: 10m # the first start downloads the model

  worker:
    <<: *role
    command: worker

  beat:
    <<: *role
    command: beat

  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # Errors and failed statements quote users' text, so they stay out of the log.
    command: >-
      postgres -c max_connections=200 -c jit=off
      -c log_min_messages=log -c log_min_error_statement=panic -c log_error_verbosity=terse
    shm_size: 256mb
    environment:
      POSTGRES_USER: ai_memory
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password in .env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      # Over TCP, which stays closed until the first start has created the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ai_memory]
      interval: 2s
      retries: 30

volumes:
  database:
  downloads:
