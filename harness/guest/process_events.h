/* The kernel's reports of processes that start, change and end. */
#pragma once

#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* What comes before the struct proc_event in each message. */
enum { HEADERS = NLMSG_HDRLEN + sizeof(struct cn_msg) };

/* A socket that never blocks, or -1. */
static inline int listen_to_processes(void)
{
    const enum proc_cn_mcast_op listen = PROC_CN_MCAST_LISTEN;
    char message[HEADERS + sizeof listen];
    const struct nlmsghdr outer = {.nlmsg_len = sizeof message, .nlmsg_type = NLMSG_DONE};
    const struct cn_msg inner = {.id = {CN_IDX_PROC, CN_VAL_PROC}, .len = sizeof listen};
    memcpy(message, &outer, sizeof outer);
    memcpy(message + NLMSG_HDRLEN, &inner, sizeof inner);
    memcpy(message + HEADERS, &listen, sizeof listen);

    const struct sockaddr_nl address = {.nl_family = AF_NETLINK, .nl_groups = CN_IDX_PROC};
    const int room = 16 << 20;
    int fd = socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_CONNECTOR);
    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof room) < 0 ||
                    bind(fd, (const struct sockaddr *)&address, sizeof address) < 0 ||
                    send(fd, message, sizeof message, 0) < 0)) {
        close(fd);
        return -1;
    }
    return fd;
}
