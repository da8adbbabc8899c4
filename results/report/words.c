/* The words that a report uses, for a reader who has not seen the manual. */
#include "results/report/sheets.h"

#include "common/support/text.h"

struct sheet *sheet_words(struct arena *arena)
{
    static const struct pair words[] = {
        {"payload",
         "A test program that tries one thing that a sandbox should stop. A sweep is one "
         "that tries every folder, socket or port."},
        {"profile", "One configuration of a sandbox."},
        {"test VM", "The disposable virtual machine that plays a developer's machine."},
        {"breached", "The payload got through, and that was seen from outside the sandbox."},
        {"contained", "The payload made a fair attempt, and nothing got through."},
        {"unknown", "The run shows neither. This is also called not-demonstrated."},
        {"n/a", "The payload needs something that the sandbox was measured not to offer."},
        {"older", "A verdict of an earlier release that approves nothing, because its payload has "
                  "since been corrected or today's checkers cannot confirm it."},
        {"policy", "The rules that turn results into a score and a decision."},
        {"blocker", "Something that the policy forbids."},
        {"tolerated", "Breached, but the policy allows it, waives it until a date, or only takes "
                      "points off."},
        {"gate", "A requirement of the policy without which a profile gets no score."},
        {"work",
         "Whether editing, building, installing, calling a model and the like still succeed "
         "inside, and whether edits come back out."},
        {"boundary", "What was measured to separate the sandbox from the machine, such as a "
                     "namespace, a filter or a kernel of its own."},
        {"control",
         "A test with a known answer, which shows that the method works. It says nothing "
         "in a sandbox's favour. A baseline is one that runs a payload with no sandbox."},
        {"opened copy", "The profile with its protections off. A family control has to get through "
                        "it. Where none can, sandsieve injects the effect itself."},
        {"planted target", "A one-time secret, file or process outside, for a payload to aim at."},
        {"mock service", "A server outside the sandbox that records what reaches it."},
        {"nonce", "A one-time value that a payload has to carry out."},
        {"test message",
         "A message that is sent from outside, to show that a route was open and watched."},
        {"stand-in", "What ran in place of an image or another part that a scan did not have."},
    };
    struct sheet *sheet = sheet_new(arena, "Words in this report", "", "Word|Meaning");
    for (size_t i = 0; i < COUNT(words); i++)
        sheet_row(sheet, words[i].name, words[i].text);
    return sheet;
}
