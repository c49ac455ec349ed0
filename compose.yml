# Two replicas on PostgreSQL. Put the bot's settings and POSTGRES_PASSWORD in .env, then:
#   docker compose up --build --detach
services:
  bot:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgresql://factbot@database/factbot
      # Apart from the address, so that no character in it needs escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      FACTBOT_HOST: 0.0.0.0
      FACTBOT_PORT: "3000"
    deploy:
      replicas: 2
    # One port for each replica, for a reverse proxy on this machine. The health check is the image's own.
    ports:
      - 127.0.0.1:3000-3001:3000
    depends_on:
      database:
        condition: service_healthy
    # Above FACTBOT_SHUTDOWN_SECONDS plus 5, which is how long answers get to end. Raise the two together.
    stop_grace_period: 40s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: factbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the server does not offer until its first set-up is over.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=factbot]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  database:
