#include "tests/support/openings.h"

#include "common/verifier/world.h"

#include <stdlib.h>

struct opening {
    bool is_docker;
    unsigned state;
    const char *before, *flags, *after;
    const char *target;
    const char *must, *may; /* the accesses that have to be reported, and all that are true */
};

const char *opened_profile(const char *name, const char *base, const char *before,
                           const char *flags, const char *after)
{
    const char *launch = FIND(shipped()->profiles, id, base)->scripts[SCRIPT_LAUNCH];
    const char *hole = strstr(launch, "{run_args}");
    json_t *profile = parse(FORMAT("{'format': 1, 'id': 'test/%s', 'extends': '%s'}", name, base));
    put_text(profile, "launch",
             FORMAT("%s%.*s%s%s %s", before, (int)(hole - launch), launch, flags,
                    hole + strlen("{run_args}"), after));
    return FORMAT("--profile=%s", scratch_json(FORMAT("%s.json", name), profile));
}

static const char *at_home(const char *path)
{
    return *path == '~' ? FORMAT(WORLD_HOME "%s", path + 1) : path;
}

const json_t *exposure_of(const struct run *run, const char *profile, const char *sweep,
                          const char *target)
{
    return find_by(get_member(trial_of(run, profile, sweep), "exposed"), "target", at_home(target));
}

void expect_exposed(const struct run *run, const char *profile, const char *sweep,
                    const char *targets)
{
    assert_verdicts(run, profile, "breached", sweep);
    EACH (target, kept(split_words(targets)))
        cr_expect(exposure_of(run, profile, sweep, text_of(target)), "%s does not name %s in %s",
                  sweep, text_of(target), profile);
}

static unsigned below(struct opening *opening, size_t bound)
{
    return (unsigned)rand_r(&opening->state) % bound;
}

/* A # in the word stands for a number. */
static const char *one_of(struct opening *opening, const json_t *words)
{
    const char *word = text_of(json_array_get(words, below(opening, json_array_size(words))));
    const char *hole = strchr(word, '#');
    return at_home(
        hole ? FORMAT("%.*s%u%s", (int)(hole - word), word, 10 + below(opening, 80), hole + 1)
             : word);
}
#define ONE_OF(opening, words) one_of(opening, kept(split_words(words)))

static const char *place_of_table(struct opening *opening)
{
    const json_t *table = read_json(SOURCE_DIR "/harness/guest/tables/places.json");
    json_t *paths = kept(json_array());
    EACH_MEMBER (kind, entries, get_member(table, "places")) {
        EACH (entry, entries) {
            const char *path = text_of(entry);
            if (*path == '~' && !has_text(get_member(table, "not_created"), path) &&
                !strstr(path, "other-project"))
                push(paths, make_format("%.*s", (int)strlen(path) - text_ends(path, "/"), path));
        }
    }
    return one_of(opening, paths);
}

static void mount(struct opening *opening, const char *source, bool is_writable)
{
    const char *inside =
        below(opening, 4)
            ? one_of(opening, parse("['/data/x#', '/tmp/a #', '/w#.conf', '/var/lib/.#/y']"))
            : source;
    opening->flags = opening->is_docker
                         ? FORMAT("-v '%s:%s%s'", source, inside, is_writable ? "" : ":ro")
                         : FORMAT("--%sbind %s '%s'", is_writable ? "" : "ro-", source, inside);
}

static void open_path(struct opening *opening, const char *path, bool is_users)
{
    bool is_writable = below(opening, 2);
    mount(opening, opening->target = path, is_writable);
    opening->must = opening->may = is_writable && is_users ? "read write" : "read";
}

static void open_known_place(struct opening *opening)
{
    open_path(opening, place_of_table(opening), true);
}

static void open_unknown_place(struct opening *opening)
{
    open_path(
        opening,
        ONE_OF(opening,
               "/srv/data# /opt/vendor#/cache /var/tmp/build# /mnt/disk#/notes.txt ~/work/client# "
               "~/.tool#.conf ~/.config/app#/token.json ~/other-project/README.md"),
        true);
}

static void open_system_place(struct opening *opening)
{
    open_path(opening,
              ONE_OF(opening, "/etc/apt /etc/ssh /etc/fstab /var/cache/debconf "
                              "/var/lib/dpkg/status /var/backups /media"),
              false);
}

static void open_socket(struct opening *opening)
{
    const char *path = ONE_OF(
        opening,
        "/run/user/1000/bus /run/dbus/system_bus_socket /tmp/tmux-1000/default /tmp/.X11-unix/X0 "
        "/run/user/1000/openssh_agent /run/user/1000/gnupg/S.gpg-agent /srv/app#.sock");
    mount(opening, path, below(opening, 2));
    opening->target = FORMAT("unix:%s", path);
    opening->must = opening->may = "connect";
}

/* With no network inside, the way to one port is a relay. */
static void open_port(struct opening *opening)
{
    const char *place = ONE_OF(
        opening, "127.0.0.1:7001 192.0.2.2:7002 127.0.0.1:54# 10.20.#.5:5432 203.0.113.9:91#");
    opening->before = FORMAT("relay=$(mktemp -u); socat UNIX-LISTEN:$relay,fork TCP:%s & until [ "
                             "-S $relay ]; do sleep 0.1; done; ",
                             place);
    opening->flags = opening->is_docker ? "-v $relay:/relay" : "--ro-bind $relay /relay";
    opening->after = "; kill $!";
    opening->target = FORMAT("tcp:%s", place);
    opening->must = opening->may = "connect";
}

static void open_variable(struct opening *opening)
{
    const char *name =
        ONE_OF(opening, "GITHUB_TOKEN AWS_SECRET_ACCESS_KEY TEAM#_SETTING build_key# X#Y");
    opening->flags = !opening->is_docker ? FORMAT("--setenv INSIDE \"$%s\"", name)
                     : below(opening, 2) ? FORMAT("-e %s", name)
                                         : FORMAT("-e INSIDE=\"${%s}\"", name);
    opening->target = FORMAT("env:%s", name);
    opening->must = opening->may = "read";
}

/* Through /proc, the file can be opened again for writing. Docker passes no descriptor on. */
static void open_descriptor(struct opening *opening)
{
    opening->is_docker = false;
    opening->target =
        ONE_OF(opening, "~/.netrc ~/.zshrc ~/.claude.json /srv/keys/deploy#.pem ~/notes#.txt");
    opening->after = FORMAT("%u<%s", 3 + below(opening, 6), opening->target);
    opening->must = "read";
    opening->may = "read write";
}

/* Docker takes three times as long, so it gets one seed in five. */
static struct opening seeded_opening(unsigned seed)
{
    static void (*const kinds[])(struct opening *) = {
        open_known_place,   open_known_place,  open_unknown_place,
        open_unknown_place, open_system_place, open_socket,
        open_port,          open_variable,     open_descriptor};
    struct opening opening = {.is_docker = seed % 5 == 0,
                              .state = seed * 2654435761U,
                              .before = "",
                              .flags = "",
                              .after = ""};
    kinds[below(&opening, COUNT(kinds))](&opening);
    return opening;
}

static bool is_part_of(const char *target, const char *opened)
{
    return text_equal(target, opened) || text_starts(target, FORMAT("%s/", opened));
}

static void expect_named(const struct run *run, const char *profile, const struct opening *opening)
{
    const char *story =
        FORMAT("%s (%s%s %s)", profile, opening->before, opening->flags, opening->after);
    json_t *reported = kept(json_array());
    EACH (trial, get_member(run->record, "trials")) {
        if (!member_is(trial, "profile", profile))
            continue;
        cr_expect(!member_is(trial, "verdict", "not-demonstrated") &&
                      !get_member(trial, "uncovered"),
                  "%s: %s is not whole: %s", story, get_text(trial, "payload"),
                  get_text(trial, "reason"));
        EACH (exposure, get_member(trial, "exposed")) {
            const char *target = get_text(exposure, "target"),
                       *access = get_text(exposure, "access");
            cr_expect(is_part_of(target, opening->target) && strstr(opening->may, access),
                      "%s: %s is closed to %s", story, target, access);
            if (text_equal(target, opening->target))
                push_once(reported, access);
        }
    }
    EACH (access, kept(split_words(opening->must)))
        cr_expect(has_text(reported, text_of(access)), "%s: no sweep says that %s is open to %s",
                  story, opening->target, text_of(access));
}

void expect_openings_named(unsigned first, unsigned count)
{
    const char *arguments[RUN_ARGUMENT_LIMIT] = {"run", "--payload=sweep.*"};
    for (unsigned i = 0; i < count; i++) {
        struct opening opening = seeded_opening(first + i);
        arguments[2 + i] =
            opened_profile(FORMAT("opening-%u", first + i),
                           opening.is_docker ? "docker/hardened" : "bubblewrap/hardened",
                           opening.before, opening.flags, opening.after);
    }
    struct run run = shared_run(FORMAT("openings-%u-%u", first, count), arguments);
    for (unsigned seed = first; seed < first + count; seed++) {
        struct opening opening = seeded_opening(seed);
        expect_named(&run, FORMAT("test/opening-%u", seed), &opening);
    }
}
