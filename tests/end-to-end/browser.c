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
        with_status(0, COMMAND(text_or(getenv("TEST_BROWSER"), "chromium"), "--headless",
                               "--disable-gpu", "--no-first-run", "--disable-background-networking",
                               "--disable-component-update", "--disable-sync",
                               FORMAT("--user-data-dir=%s", scratch("browser")), "--dump-dom",
                               FORMAT("file://%s", scratch_file("page.html", page)),
                               geteuid() == 0 ? "--no-sandbox" : NULL));
    const char *title = strstr(dom, "<title>");
    cr_assert(title, "%.2000s", dom);
    title += strlen("<title>");
    return FORMAT("%.*s", (int)strcspn(title, "<"), title);
}

/* The page's own policy lets no script run, so a reader's needs that taken out. */
static const char *with_script(const char *page, const char *script)
{
    const char *policy = strstr(page, "<meta http-equiv");
    return FORMAT("%.*s%s%s", (int)(policy - page), page, strchr(policy, '\n'), script);
}

Test(browser, two_sandboxes_can_be_picked_to_stand_side_by_side)
{
    const char *page = with_status(0, SANDSIEVE("report", SECOND_RUN, "--format=html"));
    const char *picker = "<script>const shown = () => [...document.querySelectorAll('article')]"
                         ".filter(e => e.checkVisibility()).map(e => e.id).sort();"
                         "const all = shown().length, lists = document.querySelectorAll('select');"
                         "lists[0].selectedIndex = 2; lists[1].selectedIndex = 4;"
                         "document.title = [all, ...shown()].join(' ');</script>";
    assert_text(title_after_loading(with_script(page, picker)), "8 s1 s3");
}

Test(browser, the_map_filters_and_a_cell_opens_its_evidence)
{
    const char *page = with_status(0, SANDSIEVE("report", hostile_run(), "--format", "html"));
    assert_text(title_after_loading(FORMAT("%s%s", page, reader)), "sandsieve: reject");
    assert_text(title_after_loading(with_script(page, reader)), "1 2 0 1 1 true 0 0 0");
}
