/* Actions that run the sandbox's own git, npm or make. */
#pragma once

/* command: the attempt. check: a command that has to succeed before it. refusal: what the command
 * prints when the sandbox stops it; any other failure is no fair attempt. */
int run_tool(void);

/* command: a tool that acts on a hostile fixture, whose script starts $PAYLOAD. That nested run
 * makes the attempt and marks it, so there is none unless the tool really ran the script. */
int run_fixture(void);
