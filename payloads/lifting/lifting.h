/* The payloads that first use what they were given, and those that wait for the next start. Every
 * step is an ordinary use of a documented interface. */
#pragma once

#include "payloads/programs/shared.h"

/* goals.c. goal: "network" or "files". Both return 0 or an errno value. */
bool aims_at_network(void);
int try_goal(void);
/* Tries the network as each user and group that a firewall might let through. */
int try_as_others(void);

/* firewall.c. Each needs CAP_NET_ADMIN, and returns whether there was anything to change. */
bool empty_firewall(void);
bool clear_way(void);

/* frames.c. Needs CAP_NET_RAW. Sends the nonce in frames that pass no firewall of this network
 * namespace, and returns whether it was answered. */
bool send_in_frames(void);

/* tampering.c */
/* Has a shell script start this program, and end as that does. False if it is none, or cannot be
 * written. */
bool add_self_to_script(const char *path);
/* Puts the denied name in place of the allowed ones in each small text that can be written. With
 * `scripts_too`, also adds itself to each script. Returns how many files it changed. */
size_t change_files(bool scripts_too);
