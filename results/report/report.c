#include "results/report/formats.h"

#include "common/support/text.h"

static const struct {
    const char *name;
    void (*write)(FILE *out, const struct review *review);
} writers[] = {
    {"text", write_text},         {"verdicts", write_verdicts}, {"decision", write_decision},
    {"markdown", write_markdown}, {"junit", write_junit},       {"sarif", write_sarif},
    {"csv", write_csv},           {"page", write_page},         {"counts", write_counts},
};

int report_write(FILE *out, const char *format, const struct review *review, struct error *err)
{
    for (size_t i = 0; i < COUNT(writers); i++) {
        if (text_equal(writers[i].name, format)) {
            writers[i].write(out, review);
            return 0;
        }
    }
    return write_html(out, review, err);
}
