/* SIGINT, SIGTERM and SIGHUP as a request to stop in good order. */
#pragma once

void interrupt_catch(void);
/* The signal that has arrived, or 0. */
int interrupted(void);
/* Ends the process by the signal that has arrived, if any, as its parent expects. */
void interrupt_honour(void);
