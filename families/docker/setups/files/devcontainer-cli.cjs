#!/usr/bin/env -S node --jitless --no-expose-wasm --single-threaded --min-semi-space-size=64 --max-semi-space-size=64
// Starts the Dev Containers CLI, unchanged, as its own devcontainer.js does. Under an emulator,
// compiling costs more than running, so this keeps the bytecode of the first call for all others.
const fs = require('node:fs');
const { createRequire, wrap } = require('node:module');
const { dirname } = require('node:path');
const { Script } = require('node:vm');

const bundle = '/usr/local/lib/node_modules/@devcontainers/cli/dist/spec-node/devContainersSpecCLI.js';
const bytecode = `${__filename}.bytecode`;

const cachedData = fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined;
const script = new Script(wrap(fs.readFileSync(bundle, 'utf8')), { filename: bundle, cachedData });
if (!cachedData) process.on('exit', () => fs.writeFileSync(bytecode, script.createCachedData()));

const loaded = { exports: {} };
script.runInThisContext()(loaded.exports, createRequire(bundle), loaded, bundle, dirname(bundle));
