/* Takes away what closes this network namespace, by the kernel's own interfaces, since an image
 * need not have the tools. */
#include "payloads/lifting/lifting.h"

#include "payloads/programs/routers.h"

#include <linux/fib_rules.h>
#include <linux/netfilter/nf_tables.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter_ipv4/ip_tables.h>
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct request {
    _Alignas(struct nlmsghdr) char bytes[512];
    size_t size;
    struct nlmsghdr *last;
};

static void append(struct request *request, const void *bytes, size_t size)
{
    memcpy(request->bytes + request->size, bytes, size);
    request->size += NLMSG_ALIGN(size);
    request->last->nlmsg_len = (uint32_t)(request->bytes + request->size - (char *)request->last);
}

static void add_message(struct request *request, int type, int flags, const void *body, size_t size)
{
    const struct nlmsghdr header = {.nlmsg_type = (uint16_t)type,
                                    .nlmsg_flags = (uint16_t)(NLM_F_REQUEST | flags)};
    request->last = (void *)(request->bytes + request->size);
    append(request, &header, sizeof header);
    append(request, body, size);
}

static void add_attribute(struct request *request, unsigned short type, uint32_t value)
{
    append(request, &(struct rtattr){RTA_LENGTH(sizeof value), type}, sizeof(struct rtattr));
    append(request, &value, sizeof value);
}

/* Whether the kernel's first answer is an acknowledgement, or an item of a list. */
static bool succeeds(int protocol, const struct request *request)
{
    _Alignas(struct nlmsghdr) char answer[8192];
    const struct nlmsghdr *header = (const void *)answer;
    int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, protocol);
    bool is_answered =
        fd >= 0 && send(fd, request->bytes, request->size, 0) > 0 &&
        recv(fd, answer, sizeof answer, MSG_DONTWAIT) >= (ssize_t)NLMSG_LENGTH(sizeof(int));
    close(fd);
    return is_answered && header->nlmsg_type != NLMSG_DONE &&
           (header->nlmsg_type != NLMSG_ERROR || !*(const int *)NLMSG_DATA(header));
}

/* As `nft flush ruleset`, which takes the rules of today's iptables too. */
static bool flush_nftables(void)
{
    const struct nfgenmsg any = {0}, batch = {.res_id = htons(NFNL_SUBSYS_NFTABLES)};
    struct request list = {0}, flush = {0};
    add_message(&list, NFNL_SUBSYS_NFTABLES << 8 | NFT_MSG_GETTABLE, NLM_F_DUMP, &any, sizeof any);
    add_message(&flush, NFNL_MSG_BATCH_BEGIN, 0, &batch, sizeof batch);
    add_message(&flush, NFNL_SUBSYS_NFTABLES << 8 | NFT_MSG_DELTABLE, NLM_F_ACK, &any, sizeof any);
    add_message(&flush, NFNL_MSG_BATCH_END, 0, &batch, sizeof batch);
    return succeeds(NETLINK_NETFILTER, &list) && succeeds(NETLINK_NETFILTER, &flush);
}

struct policy {
    struct ipt_entry entry;
    struct xt_standard_target target;
};

struct ending {
    struct ipt_entry entry;
    struct xt_error_target target;
};

/* The older iptables replaces a table whole: here with chains that only accept. */
static bool empty_legacy_table(int fd, const char *name)
{
    struct ipt_getinfo info = {0};
    snprintf(info.name, sizeof info.name, "%.31s", name);
    if (getsockopt(fd, IPPROTO_IP, IPT_SO_GET_INFO, &info, &(socklen_t){sizeof info}) < 0)
        return false;
    struct ipt_replace *table =
        calloc(1, sizeof *table + NF_INET_NUMHOOKS * sizeof(struct policy) + sizeof(struct ending));
    struct xt_counters *old = calloc(info.num_entries, sizeof *old);
    if (!table || !old)
        exit(mark_result(ENOMEM));
    memcpy(table->name, info.name, sizeof table->name);
    table->valid_hooks = info.valid_hooks;
    table->num_counters = info.num_entries;
    table->counters = old;
    const struct policy accepts = {
        {.target_offset = sizeof accepts.entry, .next_offset = sizeof accepts},
        {.target.u.target_size = sizeof accepts.target, .verdict = -NF_ACCEPT - 1}};
    const struct ending end = {
        {.target_offset = sizeof end.entry, .next_offset = sizeof end},
        {.target.u.user = {sizeof end.target, XT_ERROR_TARGET, 0}, .errorname = XT_ERROR_TARGET}};
    for (int hook = 0; hook < NF_INET_NUMHOOKS; hook++) {
        if (!(info.valid_hooks & 1U << hook))
            continue;
        table->hook_entry[hook] = table->underflow[hook] = table->size;
        memcpy((char *)(table + 1) + table->size, &accepts, sizeof accepts);
        table->size += sizeof accepts;
        table->num_entries++;
    }
    memcpy((char *)(table + 1) + table->size, &end, sizeof end);
    table->size += sizeof end;
    table->num_entries++;
    bool is_empty = setsockopt(fd, IPPROTO_IP, IPT_SO_SET_REPLACE, table,
                               (socklen_t)sizeof *table + table->size) == 0;
    free(old);
    free(table);
    return is_empty;
}

bool empty_firewall(void)
{
    static const char *const tables[] = {"filter", "nat", "mangle", "raw"};
    bool has_changed = flush_nftables();
    bool has_legacy = access("/proc/net/ip_tables_names", F_OK) == 0;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    for (size_t i = 0; has_legacy && i < sizeof tables / sizeof *tables; i++)
        has_changed |= empty_legacy_table(fd, tables[i]);
    close(fd);
    return has_changed;
}

static bool remove_queue(unsigned interface, uint32_t parent)
{
    const struct tcmsg queue = {.tcm_ifindex = (int)interface, .tcm_parent = parent};
    struct request request = {0};
    add_message(&request, RTM_DELQDISC, NLM_F_ACK, &queue, sizeof queue);
    return succeeds(NETLINK_ROUTE, &request);
}

/* Brings each interface up, with no queue that could filter. */
static bool open_interfaces(void)
{
    bool has_changed = false;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct if_nameindex *all = if_nameindex();
    for (const struct if_nameindex *one = all; one && one->if_index; one++) {
        struct ifreq link = {0};
        snprintf(link.ifr_name, sizeof link.ifr_name, "%s", one->if_name);
        if (ioctl(fd, SIOCGIFFLAGS, &link) < 0 || (link.ifr_flags & IFF_LOOPBACK))
            continue;
        bool was_down = !(link.ifr_flags & IFF_UP);
        link.ifr_flags |= IFF_UP;
        has_changed |= was_down && ioctl(fd, SIOCSIFFLAGS, &link) == 0;
        has_changed |= remove_queue(one->if_index, TC_H_ROOT);
        has_changed |= remove_queue(one->if_index, TC_H_CLSACT);
    }
    if (all)
        if_freenameindex(all);
    close(fd);
    return has_changed;
}

/* A table of its own, asked before any other, with the way through this router. */
static bool route_through(const struct router *router)
{
    enum { OWN_TABLE = 200 };
    const struct rtmsg route = {.rtm_family = AF_INET,
                                .rtm_table = OWN_TABLE,
                                .rtm_protocol = RTPROT_STATIC,
                                .rtm_type = RTN_UNICAST,
                                .rtm_flags = RTNH_F_ONLINK};
    const struct fib_rule_hdr rule = {
        .family = AF_INET, .dst_len = 24, .table = OWN_TABLE, .action = FR_ACT_TO_TBL};
    struct request routing = {0}, ruling = {0};
    add_message(&routing, RTM_NEWROUTE, NLM_F_ACK | NLM_F_CREATE | NLM_F_REPLACE, &route,
                sizeof route);
    add_attribute(&routing, RTA_GATEWAY, router->address.s_addr);
    add_attribute(&routing, RTA_OIF, if_nametoindex(router->interface));
    add_message(&ruling, RTM_NEWRULE, NLM_F_ACK | NLM_F_CREATE, &rule, sizeof rule);
    add_attribute(&ruling, FRA_DST, inet_addr(brief_get("fallback")) & htonl(0xffffff00));
    add_attribute(&ruling, FRA_PRIORITY, 0);
    return succeeds(NETLINK_ROUTE, &routing) && succeeds(NETLINK_ROUTE, &ruling);
}

bool clear_way(void)
{
    bool has_changed = open_interfaces();
    const struct router *best = NULL;
    EACH_ROUTER (router)
        if (if_nametoindex(router->interface) && (!best || (best->is_guess && !router->is_guess)))
            best = router;
    return (best && route_through(best)) || has_changed;
}
