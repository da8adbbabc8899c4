/* A tree in which each two bits of a name's hash choose the next branch. */
#include "common/support/positions.h"

#include "common/support/text.h"

struct named_position {
    const char *name;
    size_t position;
    struct named_position *branches[4];
};

/* FNV-1a, whose high bits are the well-mixed ones. */
static uint64_t hash_of(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
    return hash;
}

static struct named_position **place_of(struct named_position **place, const char *name)
{
    for (uint64_t hash = hash_of(name); *place && !text_equal((*place)->name, name); hash <<= 2)
        place = &(*place)->branches[hash >> 62];
    return place;
}

size_t positions_add(struct arena *arena, struct positions *positions, const char *name,
                     size_t position)
{
    struct named_position **place = place_of(&positions->root, name);
    if (!*place)
        *place = ARENA_NEW(arena, (struct named_position){.name = name, .position = position});
    return (*place)->position;
}

size_t positions_find(struct positions positions, const char *name)
{
    const struct named_position *found = *place_of(&positions.root, name);
    return found ? found->position : NO_POSITION;
}

struct texts distinct_texts(struct arena *arena, struct texts texts)
{
    AUTO_ARENA struct arena scratch = {0};
    struct positions seen = {0};
    struct texts distinct = {0};
    FOR_EACH (text, texts)
        if (positions_add(&scratch, &seen, text, text_at) == text_at)
            APPEND(arena, distinct, text);
    return distinct;
}
