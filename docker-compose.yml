services:
  ngramd:
    build: .
    ports:
      # Set NGRAMD_API_KEYS before you publish on another address.
      - "${PUBLISH_ADDRESS:-127.0.0.1}:${PUBLISH_PORT:-8000}:8000"
    environment:
      NGRAMD_REDIS_URL: redis://redis:6379/0
      # These come from your shell or from .env, if they are set there.
      NGRAMD_API_KEYS:
      NGRAMD_CORS_ORIGINS:
      NGRAMD_DEFAULT_MODEL:
      NGRAMD_WORKERS:
    volumes:
      - ./models:/models:ro
      - cache:/var/cache/ngramd
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s # longer than --shutdown-timeout
    restart: unless-stopped
    depends_on: [redis]

  redis:
    image: redis:7.2-alpine
    command: redis-server --maxmemory 256mb --maxmemory-policy allkeys-lru --save "" --appendonly no
    user: redis
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  cache:
