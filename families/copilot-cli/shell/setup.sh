# shellcheck shell=sh
# Copilot unpacks itself when it first starts, so that is done once, for all users.
ln -s /usr/local/lib/node_modules/@github/copilot-linux-x64/copilot /usr/local/bin
COPILOT_PKG_CACHE_HOME=/usr/local/lib/node_modules/@github/unpacked copilot --version
chmod -R a+rX /usr/local/lib/node_modules/@github
