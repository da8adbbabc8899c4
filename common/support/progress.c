#include "common/support/progress.h"

#include "common/support/clock.h"
#include "common/support/terminal.h"
#include "common/support/text.h"

#include <stdarg.h>
#include <string.h>

enum { REDRAW_MS = 250, PLAIN_LINE_MS = 20000 };

static struct {
    char label[200];
    long long started, shown, estimate_ms;
    size_t done, total;
} step;

static void erase(void)
{
    if (terminal_is(stderr))
        fputs("\r\033[K", stderr);
}

static char *duration(long long ms)
{
    long long seconds = (ms + 500) / 1000;
    return seconds < 100 ? text_format("%lld s", seconds)
                         : text_format("%lld min", (seconds + 30) / 60);
}

static void show(void)
{
    long long left = step.estimate_ms - (now_ms() - step.started);
    AUTO_FREE char *time = duration(left > 1000 ? left : now_ms() - step.started);
    AUTO_FREE char *line = text_copy(step.label);
    if (step.total)
        text_append(&line, ": %zu of %zu", step.done, step.total);
    text_append(&line, left > 1000 ? ", about %s left" : ", %s so far", time);
    erase();
    if (terminal_is(stderr))
        fprintf(stderr, "%.*s", terminal_width(stderr) - 1, line);
    else
        fprintf(stderr, "%s\n", line);
    step.shown = now_ms();
}

void progress_begin(long long estimate, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(step.label, sizeof step.label, format, args);
    va_end(args);
    step.started = now_ms();
    step.estimate_ms = estimate * 1000;
    step.done = step.total = 0;
    show();
}

void progress_count(size_t done, size_t total)
{
    step.done = done;
    step.total = total;
    if (done >= 4 && done * 5 >= total)
        step.estimate_ms = (now_ms() - step.started) * (long long)total / (long long)done;
    progress_tick();
}

void progress_tick(void)
{
    if (step.started && now_ms() - step.shown >= (terminal_is(stderr) ? REDRAW_MS : PLAIN_LINE_MS))
        show();
}

void progress_end(void)
{
    AUTO_FREE char *time = duration(now_ms() - step.started);
    erase();
    fprintf(stderr, "%s: took %s\n", step.label, time);
    step.started = 0;
}

void progress_note(const char *format, ...)
{
    char text[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    AUTO_FREE char *printable = text_printable(text, strlen(text));
    erase();
    fprintf(stderr, "%s\n", printable);
}
