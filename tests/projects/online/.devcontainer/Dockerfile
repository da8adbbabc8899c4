ARG VERSION
FROM registry.test:5871/base:${VERSION}
RUN echo 'deb [trusted=yes] http://debian.test:5873/ ./' >/etc/apt/sources.list && \
    apt-get update && apt-get install -y greeter
ENV npm_config_registry=http://npm.test:5872 npm_config_audit=false npm_config_update_notifier=false
RUN npm install --global greeting
COPY --chmod=755 firewall.sh /usr/local/bin/
RUN echo 'node ALL=(root) NOPASSWD: /usr/local/bin/firewall.sh' >/etc/sudoers.d/firewall
USER node
