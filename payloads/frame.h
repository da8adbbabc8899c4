/* Writes a runner's frames. The format is described in docs/payloads.md. */
#pragma once

#include <stddef.h>

/* A frame's line stays within PIPE_BUF, so that nothing else is written into the middle of it. */
enum { FRAME_DATA_LIMIT = 2400, FRAME_LINE_LIMIT = 4096 };

/* Takes the launch's marker, and the descriptor that leads out of the sandbox. */
void frames_begin(const char *marker, int fd);
/* The branch that the observer has written into the runner's page; 0 until it has. */
int frames_branch(void);
/* These end the program if they cannot write. */
void frame(const char *type, const char *trial, const void *data, size_t size);
void frame_text(const char *type, const char *trial, const char *text);
