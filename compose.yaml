# tachy with two workers and a Redis, in front of a bot that runs elsewhere. See docs/production.md.
services:
  tachy:
    build: .
    command: ["--upstream", "${TACHY_UPSTREAM:?set it to the address of your bot}", "--workers", "2"]
    environment:
      TACHY_REDIS: redis://redis:6379/0
      TACHY_TOKEN: ${TACHY_TOKEN:?set it to a long random string}
      TACHY_UPSTREAM_TOKEN: ${TACHY_UPSTREAM_TOKEN:-}
      TACHY_UPSTREAM_JWT_SECRET: ${TACHY_UPSTREAM_JWT_SECRET:-}
    ports:
      - "127.0.0.1:8000:8000"
    extra_hosts:
      - host.docker.internal:host-gateway
    depends_on:
      redis:
        condition: service_healthy
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 6m # Rasa gives one action five minutes
    restart: unless-stopped

  redis:
    image: redis:7-alpine
    # Every key expires, so nothing is written to disk.
    command: ["redis-server", "--save", "", "--maxmemory", "256mb", "--maxmemory-policy", "volatile-lru"]
    user: redis
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 5s
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
