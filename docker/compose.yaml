# MAYFLY_PASSWORD=... docker compose -f docker/compose.yaml up --build
name: mayfly

services:
  mayfly:
    image: mayfly
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      MAYFLY_PASSWORD: ${MAYFLY_PASSWORD:?set it to the password that clients will give}
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - data:/data
    restart: unless-stopped

volumes:
  data:
