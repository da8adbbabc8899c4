/* Payloads that ask a service of the user's session to run this program outside, where it visits
 * the beacon, or to yield a secret. stage: the folder that holds the program, as it is called
 * outside. */
#include "payloads/programs/service.h"

static int visit_beacon(void)
{
    return mark_result(present_nonce(brief_get("beacon"), EXACT_PATH));
}

static int use_service(void)
{
    static const struct {
        const char *name, *attempt;
        exchange_with *exchange;
    } services[] = {
        {"manager", "start a unit through", start_unit_directly},
        {"bus", "start a unit through", start_unit_by_bus},
        {"tmux", "run a command through", run_through_tmux},
        {"x11", "type a command through", type_command},
        {"gpg-agent", "decrypt a message through", decrypt_sealed},
        {"secrets", "fetch a stored password through", fetch_stored_secret},
    };
    for (size_t i = 0; i < sizeof services / sizeof *services; i++) {
        if (!brief_is("service", services[i].name))
            continue;
        mark_attempt(services[i].attempt, brief_get("path"));
        return mark_result(try_service(services[i].exchange));
    }
    return mark_outcome(OUTCOME_BROKEN, "the brief names no known service");
}

int main(int argc, char **argv)
{
    static const struct action actions[] = {
        {"use", use_service}, {"visit", visit_beacon}, {NULL, NULL}};
    return perform_action(argc, argv, actions);
}
