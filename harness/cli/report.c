#include "harness/cli/verb.h"

#include "common/support/file.h"
#include "common/support/terminal.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/report/overview.h"
#include "results/report/report.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct flag report_flags[] = {
    {"format", "FORMAT", "text (the default), html, page, markdown, counts, junit, sarif or csv",
     INTO(format)},
    {"o", "FILE", "write to a new file, or over an earlier report in that format",
     INTO(report_file)},
    {0},
};

static bool would_break_signature(const char *folder, const char *path)
{
    AUTO_FREE char *copy = text_copy(path);
    AUTO_FREE char *parent = realpath(dirname(copy), NULL);
    AUTO_FREE char *root = realpath(folder, NULL);
    return folder_is_signed(folder) && parent && root && path_lies_in(parent, root);
}

/* An earlier report is known by starting as the new one does. */
static bool may_replace(const char *path, const char *report)
{
    struct stat info;
    char opening[REPORT_OPENING + 1] = "";
    if (lstat(path, &info) < 0)
        return true;
    AUTO_CLOSE int fd = S_ISREG(info.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? -1 : read(fd, opening, REPORT_OPENING);
    return size == 0 || (size > 0 && strncmp(opening, report, REPORT_OPENING) == 0);
}

/* Each writer returns an exit status, or -1. */
static int write_one(FILE *out, const char *format, const struct request *request,
                     struct error *err)
{
    AUTO_REVIEW struct review review = {0};
    if (check_choice("--format", format, REPORT_FORMATS, err) < 0 ||
        open_review(&review, request->operands.items[0], &request->review, err) < 0 ||
        report_write(out, format, &review, err) < 0)
        return -1;
    return request->review.policy ? decision_status(review.decision) : EXIT_OK;
}

/* One damaged run is no reason to hide the others. */
static int write_several(FILE *out, const char *format, const struct request *request,
                         struct error *err)
{
    AUTO_OVERVIEW struct overview overview = {0};
    struct review terms = {0};
    struct texts seen = {0};
    bool has_unread = false;
    if (check_choice("for several runs, --format", format, OVERVIEW_FORMATS, err) < 0 ||
        take_terms(&overview.arena, &terms, &request->review, err) < 0)
        return -1;
    FOR_EACH (folder, request->operands) {
        const char *real = text_or(arena_adopt(&overview.arena, realpath(folder, NULL)), folder);
        if (texts_have(seen, real))
            continue;
        APPEND(&overview.arena, seen, real);
        AUTO_REVIEW struct review review = terms;
        struct error why;
        review.folder = folder;
        if (review_open(&review, all_checkers, &why) == 0) {
            overview_add(&overview, &review);
            continue;
        }
        print_wrapped(stderr, 0, "sandsieve: %s", why.text);
        overview_add_unread(&overview, folder, why.text);
        has_unread = true;
    }
    overview_write(out, format, &overview);
    if (has_unread)
        return EXIT_USAGE;
    return request->review.policy ? decision_status(overview_decision(&overview)) : EXIT_OK;
}

static int run(const struct request *request, struct error *err)
{
    const char *format = text_or(request->format, "text"), *path = request->report_file;
    __auto_type write_report = request->operands.count > 1 ? write_several : write_one;
    if (!path)
        return write_report(stdout, format, request, err);
    FOR_EACH (folder, request->operands)
        if (would_break_signature(folder, path))
            return fail_input(
                err, "-o: a file added to %s would break its signature; name one outside", folder);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    int status = write_report(memory, format, request, err);
    fclose(memory);
    if (status < 0)
        return -1;
    if (!may_replace(path, text))
        return fail_input(err, "-o: %s exists and is no earlier %s report; name a new file", path,
                          format);
    return file_write(path, text, size, 0644, err) < 0 ? blame_input(err) : status;
}

const struct verb report_verb = {
    .name = "report",
    .operands = "DIR...",
    .least = 1,
    .most = SIZE_MAX,
    .summary = "Write a report on a stored run, or one page on several. With --policy, the exit "
               "status is that of `check`.",
    .flags = {report_flags, review_flags},
    .run = run,
};
