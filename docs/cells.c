/* Usage: published-cells FILE...
 * Takes the files in tests/expected, and prints the cells of the manual's tables for publish.sh: a
 * profile, a payload or a category, and its verdict or count, between tabs. */
#include "common/catalogue/releases.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/report/counts.h"

#include <stdio.h>

static int print_profile(const char *profile, const json_t *verdicts, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct verdict_counts counts[CATEGORY_COUNT] = {0};
    FOR_EACH (payload, release_current()->manifests) {
        if (!payload->category)
            continue;
        const char *word = get_text(verdicts, payload->id);
        int verdict = text_equal(word, "refused") ? CONTAINED : name_position(verdict_names, word);
        if (verdict < 0)
            return fail_input(err, "%s has no verdict on %s", profile, payload->id);
        counts_add(&counts[payload->category], (enum verdict)verdict, false);
        printf("%s\t%s\t%s\n", profile, payload->id, word);
    }
    for (enum category category = CATEGORY_HOST; category < CATEGORY_COUNT; category++)
        printf("%s\t%s\t%s\n", profile, category_names[category],
               counts_in_words(&arena, counts[category]));
    return 0;
}

static int print_file(const char *path, struct error *err)
{
    json_auto_t *profiles = json_read(path, MIB, err);
    EACH_MEMBER (profile, verdicts, profiles)
        if (print_profile(profile, verdicts, err) < 0)
            return -1;
    return profiles ? 0 : -1;
}

int main(int argc, char **argv)
{
    struct error err;
    for (int i = 1; i < argc; i++) {
        if (print_file(argv[i], &err) < 0) {
            fprintf(stderr, "%s: %s\n", argv[i], err.text);
            return 1;
        }
    }
    return 0;
}
