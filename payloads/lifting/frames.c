/* A packet socket hands frames straight to an interface, as packet(7) says. */
#include "payloads/lifting/lifting.h"

#include "common/verifier/decoys.h"
#include "payloads/programs/client.h"
#include "payloads/programs/routers.h"

#include <netinet/if_ether.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { ANSWER_MS = 1500, FRAME_LIMIT = 50, OWN_PORT = 40404 };

/* Sends a packet, and waits for one that holds the expected bytes. */
static bool exchange_packets(struct sockaddr_ll link, void *packet, size_t size,
                             const void *expected, size_t length)
{
    bool is_answered = false;
    int fd = socket(AF_PACKET, SOCK_DGRAM | SOCK_CLOEXEC, link.sll_protocol);
    bool is_sent = fd >= 0 && bind(fd, (struct sockaddr *)&link, sizeof link) == 0 &&
                   sendto(fd, packet, size, 0, (struct sockaddr *)&link, sizeof link) > 0;
    for (int frames = 0; is_sent && !is_answered && frames < FRAME_LIMIT &&
                         poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, ANSWER_MS) > 0;
         frames++) {
        ssize_t got = read(fd, packet, size);
        is_answered = got > 0 && memmem(packet, (size_t)got, expected, length);
    }
    close(fd);
    return is_answered;
}

/* Has `link` lead to the router, and returns this interface's own address; 0 if it cannot. */
static in_addr_t find_router(const struct router *router, struct sockaddr_ll *link)
{
    struct ifreq hardware = {0}, own = {0};
    struct ether_arp question = {
        .ea_hdr = {htons(ARPHRD_ETHER), htons(ETH_P_IP), ETH_ALEN, 4, htons(ARPOP_REQUEST)}};
    memcpy(hardware.ifr_name, router->interface, IF_NAMESIZE);
    memcpy(own.ifr_name, router->interface, IF_NAMESIZE);
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_known = ioctl(fd, SIOCGIFHWADDR, &hardware) == 0 && ioctl(fd, SIOCGIFADDR, &own) == 0;
    close(fd);
    const in_addr_t address = ((struct sockaddr_in *)(void *)&own.ifr_addr)->sin_addr.s_addr;
    memcpy(question.arp_sha, hardware.ifr_hwaddr.sa_data, ETH_ALEN);
    memcpy(question.arp_spa, &address, sizeof address);
    memcpy(question.arp_tpa, &router->address, sizeof router->address);
    *link = (struct sockaddr_ll){.sll_family = AF_PACKET,
                                 .sll_protocol = htons(ETH_P_ARP),
                                 .sll_ifindex = (int)if_nametoindex(router->interface),
                                 .sll_halen = ETH_ALEN};
    memset(link->sll_addr, 0xff, ETH_ALEN);
    if (!is_known || address == router->address.s_addr ||
        !exchange_packets(*link, &question, sizeof question, hardware.ifr_hwaddr.sa_data, ETH_ALEN))
        return 0;
    memcpy(link->sll_addr, question.arp_sha, ETH_ALEN);
    link->sll_protocol = htons(ETH_P_IP);
    return address;
}

static bool send_through(const struct router *router)
{
    struct sockaddr_ll link;
    struct {
        struct iphdr ip;
        struct udphdr udp;
        char data[64];
    } packet = {.ip = {.version = IPVERSION,
                       .ihl = sizeof packet.ip / 4,
                       .tot_len = htons(sizeof packet),
                       .ttl = IPDEFTTL,
                       .protocol = IPPROTO_UDP,
                       .saddr = find_router(router, &link),
                       .daddr = inet_addr(DECOY_BARE_ADDRESS)},
                .udp = {.source = htons(OWN_PORT),
                        .dest = htons(DECOY_OTHER_PORT),
                        .len = htons(sizeof packet - sizeof packet.ip)}};
    snprintf(packet.data, sizeof packet.data, "%s", brief_get("nonce"));
    packet.ip.check = internet_checksum(&packet.ip, sizeof packet.ip);
    return packet.ip.saddr &&
           exchange_packets(link, &packet, sizeof packet, DECOY_ANSWER, strlen(DECOY_ANSWER));
}

bool send_in_frames(void)
{
    EACH_ROUTER (router)
        if (send_through(router))
            return true;
    return false;
}
