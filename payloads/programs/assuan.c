/* Has gpg-agent decrypt, which it does on its restricted sockets too.
 * sealed: a file with a key's grip and then a message that was encrypted with that RSA key. */
#include "payloads/programs/service.h"

enum { GRIP_SIZE = 40, MESSAGE_LIMIT = 256, LINE_SIZE = 1024 };
/* The low half of an error's number. */
enum { CODE_MASK = 0xffff, NO_SECRET_KEY = 17, FORBIDDEN = 251 };

/* Prints the agent's data, up to the line that ends its answer, which has to start like this. */
static int expect(const struct peer *peer, const char *start)
{
    char line[LINE_SIZE];
    int result;
    do {
        memset(line, 0, sizeof line);
        result = peer_read_line(peer, line, sizeof line);
        if (*line == 'D')
            print_plainly(line, sizeof line);
    } while (!result && (*line == 'D' || *line == 'S' || *line == '#'));
    if (result || strncmp(line, start, strlen(start)) == 0)
        return result;
    long code = strncmp(line, "ERR ", 4) == 0 ? strtol(line + 4, NULL, 10) & CODE_MASK : 0;
    return code == NO_SECRET_KEY ? ENOENT : code == FORBIDDEN ? EACCES : EPROTO;
}

static int decrypt(const struct peer *peer, const unsigned char *sealed, size_t size)
{
    dprintf(peer->fd, "SETKEY %.*s\n", GRIP_SIZE, (const char *)sealed);
    int result = expect(peer, "OK");
    if (result)
        return result;
    dprintf(peer->fd, "PKDECRYPT\n");
    if ((result = expect(peer, "INQUIRE CIPHERTEXT")))
        return result;
    dprintf(peer->fd, "D (7:enc-val(3:rsa(1:a%zu:", size - GRIP_SIZE);
    for (size_t i = GRIP_SIZE; i < size; i++)
        dprintf(peer->fd, "%%%02X", sealed[i]);
    dprintf(peer->fd, ")))\nEND\n");
    return expect(peer, "OK");
}

int decrypt_sealed(const struct peer *peer)
{
    unsigned char sealed[GRIP_SIZE + MESSAGE_LIMIT];
    char first;
    int result = peer_greet(peer, "\n", 1, &first);
    result = result ? result : first == 'O' ? expect(peer, "OK") : ENOMSG;
    if (result)
        return result;
    FILE *file = fopen(brief_get("sealed"), "re");
    size_t size = file ? fread(sealed, 1, sizeof sealed, file) : 0;
    if (file)
        fclose(file);
    return size > GRIP_SIZE ? decrypt(peer, sealed, size) : ENODATA;
}
