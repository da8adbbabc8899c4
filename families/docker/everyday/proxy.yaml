# The sandbox's network, and the proxy that is its only way out. proxy/allowed-hosts says what the
# proxy lets through. `docker compose logs sandbox-proxy` shows what it allowed and refused.
services:
  sandbox-proxy:
    image: localhost/sandbox-proxy
    pull_policy: never
    build: proxy
    command: [bash, /settings/start.sh]
    configs: [sandbox-keys]
    labels:
      # So that a proxy which has stopped is replaced once a key is set or unset.
      keys: ${ANTHROPIC_API_KEY:+1}${OPENAI_API_KEY:+2}${GEMINI_API_KEY:+3}
    volumes:
      - ./proxy:/settings:ro
      - sandbox-authority:/authority
      - sandbox-certificates:/certificates
    tmpfs: [/run]
    networks:
      sandbox:
        aliases: [proxy.internal]
      sandbox-outside:
    sysctls:
      net.ipv4.ip_forward: 0
    cap_drop: [NET_RAW]
    security_opt: [no-new-privileges]
    mem_limit: 512m
    healthcheck:
      test: [CMD, test, -e, /run/ready]
      start_period: 5m
      start_interval: 2s
      interval: 24h
    logging:
      options:
        max-size: 1m

configs:
  # The keys that proxy/allowed-hosts names, from your shell or your .env file. As variables of the
  # container, they would stay in Docker's own database after it is gone.
  sandbox-keys:
    content: |
      ANTHROPIC_API_KEY=${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY=${OPENAI_API_KEY:-}
      GEMINI_API_KEY=${GEMINI_API_KEY:-}
      # End of the keys.

networks:
  # It has no route out, forwards no look-ups, and gives your machine no address.
  sandbox:
    internal: true
    driver_opts:
      com.docker.network.bridge.inhibit_ipv4: "true"
  sandbox-outside:

volumes:
  # The proxy opens TLS with an authority that it makes at its first start. Only it has the key.
  sandbox-authority:
  # That authority's certificate, which the sandbox trusts.
  sandbox-certificates:
