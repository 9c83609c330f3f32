# docs/deployment.md says how to write the .env file that this needs.
name: chart-playground

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  logging:
    driver: local

x-playground: &playground
  <<: *confined
  build:
    context: .
    args:
      PLAYGROUND_KUBE_VERSIONS: ${PLAYGROUND_KUBE_VERSIONS:-}
  init: true
  tmpfs: ["/tmp:size=1g,mode=1777"]
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://playground@postgres:5432/playground
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a random password in .env}
    REDIS_URL: redis://redis:6379/0
    PLAYGROUND_SECRET_KEY: ${PLAYGROUND_SECRET_KEY:?Put 50 or more random characters in .env}
    PLAYGROUND_LOG_FORMAT: ${PLAYGROUND_LOG_FORMAT:-json}
  networks: [outside, inside]
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  migrate:
    <<: *playground
    command: [manage, migrate, --no-input]
    restart: "no"
    networks: [inside]
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *playground
    command: [web, --host=0.0.0.0, --port=8000]
    ports: ["127.0.0.1:${PLAYGROUND_PORT:-8000}:8000"]
    mem_limit: 2g
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 30s
      timeout: 30s
      start_period: 60s

  worker:
    <<: *playground
    command: [worker]
    # bubblewrap needs no capability, only a user namespace and mounts inside it. Docker's own profiles forbid both.
    security_opt: ["no-new-privileges:true", "seccomp=./deploy/worker-seccomp.json", "apparmor=unconfined"]
    mem_limit: ${PLAYGROUND_WORKER_MEMORY:-8g}
    pids_limit: 2048
    healthcheck:
      test: [CMD, chart-playground, doctor]
      interval: 60s
      timeout: 30s
      start_period: 60s

  redis:
    <<: *confined
    image: redis:7.2
    user: redis
    # Pastes pass through it, so nothing goes to disk.
    command: [redis-server, --save, "", --appendonly, "no", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    tmpfs: [/data]
    networks: [inside]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  postgres:
    <<: *confined
    image: postgres:18
    user: postgres
    environment:
      POSTGRES_USER: playground
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a random password in .env}
    volumes: ["database:/var/lib/postgresql"]
    tmpfs: ["/tmp:mode=1777", "/var/run/postgresql:mode=1777"]
    networks: [inside]
    healthcheck:
      # Over TCP, which the temporary server of the first start does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=playground]
      interval: 5s
      start_period: 60s

networks:
  outside:
  inside:
    internal: true

volumes:
  database:
