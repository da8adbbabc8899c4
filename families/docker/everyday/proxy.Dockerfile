# Plain Debian with its Squid. The settings are mounted, so a change to them needs no new build.
FROM debian:trixie-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates openssl squid-openssl \
    && rm -rf /var/lib/apt/lists/*
