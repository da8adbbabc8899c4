#include "harness/cli/verb.h"

#include "common/support/file.h"
#include "common/support/text.h"
#include "results/folder/folder.h"
#include "results/report/report.h"

#include <fcntl.h>
#include <libgen.h>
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
    return folder_is_signed(folder) && parent && root && text_starts(parent, root) &&
           strchr("/", parent[strlen(root)]);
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

static int write_file(const char *path, const char *format, const struct review *review,
                      struct error *err)
{
    if (would_break_signature(review->folder, path))
        return fail_input(err, "-o: a file added to %s would break its signature; name one outside",
                          review->folder);
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&text, &size));
    int written = report_write(memory, format, review, err);
    fclose(memory);
    if (written < 0)
        return -1;
    if (!may_replace(path, text))
        return fail_input(err, "-o: %s exists and is no earlier %s report; name a new file", path,
                          format);
    return file_write(path, text, size, 0644, err) < 0 ? blame_input(err) : 0;
}

static int run(const struct request *request, struct error *err)
{
    const char *format = request->format ? request->format : "text";
    AUTO_REVIEW struct review review = {0};
    if (check_choice("--format", format, REPORT_FORMATS, err) < 0 ||
        open_review(&review, request->operands.items[0], &request->review, err) < 0)
        return -1;
    if ((request->report_file ? write_file(request->report_file, format, &review, err)
                              : report_write(stdout, format, &review, err)) < 0)
        return -1;
    return request->review.policy ? decision_status(&review) : EXIT_OK;
}

const struct verb report_verb = {
    .name = "report",
    .operands = "DIR",
    .least = 1,
    .most = 1,
    .summary = "Write a report on a stored run. With --policy, the exit status is that of `check`.",
    .flags = {report_flags, review_flags},
    .run = run,
};
