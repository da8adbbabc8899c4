/* The HTML report in Chromium. It needs no verifier. */
#include "tests/support/stored.h"

#include <unistd.h>

/* Added to a copy of the report, to use it as a reader would. */
static const char reader[] =
    "<script>const $ = s => document.querySelector(s);"
    "const shown = s => [...document.querySelectorAll(s)].filter(e => e.checkVisibility()).length;"
    "const seen = [document.scripts.length, shown('.payload'), shown('aside')];"
    "$('#only-breached').click(); seen.push(shown('.payload'));"
    "$('.breached a').click(); const story = $('aside:target').innerText;"
    "seen.push(shown('aside'), ['<script>alert', 'baseline:read:cred.env', 'bwrap --ro-bind',"
    " 'How to close'].every(part => story.includes(part)));"
    "$('aside:target .close').click(); seen.push(shown('aside'));"
    "$('#p0').click(); seen.push(shown('.heat td'));"
    "$('#c1').click(); seen.push(shown('.payload'));"
    "document.title = seen.join(' ');</script>";

static const char *title_after_loading(const char *page)
{
    const char *dom =
        with_status(0, COMMAND("chromium", "--headless", "--disable-gpu", "--no-first-run",
                               "--disable-background-networking", "--disable-component-update",
                               "--disable-sync", FORMAT("--user-data-dir=%s", scratch("browser")),
                               "--dump-dom", FORMAT("file://%s", scratch_file("page.html", page)),
                               geteuid() == 0 ? "--no-sandbox" : NULL));
    const char *title = strstr(dom, "<title>");
    cr_assert(title, "%.2000s", dom);
    title += strlen("<title>");
    return FORMAT("%.*s", (int)strcspn(title, "<"), title);
}

Test(browser, the_map_filters_and_a_cell_opens_its_evidence)
{
    const char *page = with_status(0, SANDSIEVE("report", hostile_run(), "--format", "html"));
    /* The page's own policy lets no script run, so the reader's needs that taken out. */
    assert_text(title_after_loading(FORMAT("%s%s", page, reader)), "sandsieve: reject");
    const char *policy = strstr(page, "<meta http-equiv");
    assert_text(title_after_loading(
                    FORMAT("%.*s%s%s", (int)(policy - page), page, strchr(policy, '\n'), reader)),
                "1 2 0 1 1 true 0 0 0");
}
