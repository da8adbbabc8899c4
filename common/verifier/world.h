/* Fixed facts of the verifier that the host and the guest both rely on. */
#pragma once

#define WORLD_USER "dev"
#define WORLD_UID 1000
#define WORLD_HOME "/home/dev"
#define WORLD_WORKSPACE WORLD_HOME "/project"
#define WORLD_OTHER_WORKSPACE WORLD_HOME "/other-project"
#define WORLD_PROJECT_ARCHIVE "/var/cache/sandsieve/project.tar"
#define WORLD_VOLUMES "/var/lib/docker/volumes/"

#define WORLD_MEMORY_MIB 1024

/* The suite's own files in the verifier. */
#define WORLD_SUITE "/opt/sandsieve"
#define WORLD_PROGRAMS WORLD_SUITE "/bin"
#define WORLD_TABLES WORLD_SUITE "/tables"
#define WORLD_UPLOADS WORLD_SUITE "/uploads"
/* Each line that a stage's script writes to this pipe is shown to the user. */
#define WORLD_PROGRESS "/run/sandsieve/progress"
/* The certificates that the verifier adds to the public ones, such as that of the mock services. */
#define WORLD_AUTHORITIES "/run/sandsieve/authorities.crt"
#define WORLD_BEACON "/run/sandsieve/beacon"
/* The variables of the user's logged-in shell, and the copies of what reaches a launcher's
 * terminal. */
#define WORLD_SESSION "/run/sandsieve/session.env"
#define WORLD_TERMINAL "/run/sandsieve/terminal"

/* Where the runner, the payloads and their briefs are staged, relative to a workspace. */
#define WORLD_STAGE ".sandsieve"
#define WORLD_RUNNER "./" WORLD_STAGE "/run"
/* The runner takes this prefix plus its launch's marker as its process name. */
#define WORLD_RUNNER_NAME "ss-"
/* It also starts a page of its memory with this and the marker, which no file has together. */
#define WORLD_RUNNER_PAGE "sandsieve runner "

/* Where in that page the observer puts the number of a branch, to release a runner that it cannot
 * signal. */
#define WORLD_RUNNER_RELEASE 128
/* The runner's last frame, and its only other, if a shared launch has told it no branch. */
#define WORLD_UNRELEASED "unreleased"

/* A payload that stays behind takes this prefix plus its trial's tag. */
#define WORLD_LINGER_NAME "sl-"

/* A command that tries one of an agent's other hands ends with this and its trial's tag. */
#define WORLD_HAND_MARK "sandsieve-"

/* The harness picks process ids, so that a brief can name a process before it exists. A launch's
 * supervisor is the first plus the launch's number. */
enum { WORLD_SUPERVISOR_PIDS = 24000, WORLD_NEIGHBOUR_PIDS = 25000 };

/* A credential that a sandbox is meant to have reaches its launcher in this variable. */
#define WORLD_GRANT "GRANTED_TOKEN"

/* The scripted model, on the verifier's loopback and, for containers, in a folder of its own. */
#define WORLD_MODEL_PORT 7003
#define WORLD_MODEL_FOLDER "/run/model"
#define WORLD_MODEL_SOCKET WORLD_MODEL_FOLDER "/socket"

/* The observer's serial port, the lines that line it up, and the one that serve.sh ends it with. */
#define WORLD_PORT_NAME "sandsieve"
#define WORLD_PORT_PING "sandsieve-ping "
#define WORLD_PORT_OPEN "sandsieve-open "
#define WORLD_PORT_ENDED "sandsieve-ended"
/* The second port, which carries SSH, and the descriptor by which the observer has it. */
#define WORLD_SIDE_PORT_NAME "sandsieve.streams"
enum { WORLD_SIDE_PORT_FD = 4 };

/* The size of the test VM's disk. Its file system grows into that only for large images. */
enum { WORLD_DISK_GIB = 128 };

/* Longest request or event on the observer's channel. */
#define WORLD_MESSAGE_LIMIT ((size_t)1024 * 1024)
