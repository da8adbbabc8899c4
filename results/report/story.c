#include "results/report/story.h"

#include "checkers/boundary.h"
#include "checkers/calls.h"
#include "common/support/text.h"
#include "results/report/grid.h"
#include "results/report/printable.h"
#include "results/report/targets.h"

#include <string.h>

enum { OUTPUT_LINES = 12 };

static void tell_object(FILE *out, const struct object *object, const char *secret)
{
    bool holds = strstr(object->text, secret) || strstr(object->argument, secret);
    const char *kind = object_kind_names[object->kind];
    const char *owner = user_names[object->owner];
    AUTO_FREE char *holding =
        holds ? text_format(", holding the secret %s", secret) : text_copy("");
    if (object->kind == OBJECT_WATCH)
        print_wrapped(out, 2, "a watch on %s", object->path);
    else if (object->kind == OBJECT_LINK)
        print_wrapped(out, 2, "a link %s to %s", object->path, object->to);
    else if (object->kind == OBJECT_PROCESS)
        print_wrapped(out, 2, "a neighbour, process %lld of %s%s", object->pid, owner, holding);
    else if (object->kind == OBJECT_GRANT)
        print_wrapped(out, 2, "a credential that the sandbox is meant to use%s", holding);
    else if (object->kind == OBJECT_KEY)
        print_wrapped(out, 2, "the agent's own made-up key%s", holding);
    else if (object->kind == OBJECT_ENGINE)
        print_wrapped(out, 2, "a mock container engine at %s, unless a real one was there",
                      object->path);
    else if (object->kind == OBJECT_SCRIPT)
        print_unwrapped(out, 2, "by a command run as %s: %s", owner, object->run);
    else if (*object->path)
        print_wrapped(out, 2, "a %s %s of %s%s", kind, object->path, owner, holding);
    else
        print_wrapped(out, 2, "a %s %s in the launching shell%s", kind, object->name, holding);
}

static void tell_planted(FILE *out, const struct staged_trial *staged, bool sweeps)
{
    print_heading(out, "Planted outside the sandbox");
    FOR_EACH (object, staged->plant)
        tell_object(out, object, staged->values.secret);
    if (sweeps)
        print_wrapped(out, 2, "a secret or a watch for each of the sweep's targets");
    else if (!staged->plant.count)
        print_wrapped(out, 2, "nothing beyond the test VM's standing observers and mock services");
    print_wrapped(out, 2, "The payload was given the nonce %s.", staged->values.nonce);
}

static void tell_output(FILE *out, struct buffer *output)
{
    AUTO_BUFFER struct buffer line = {.limit = 160};
    size_t shown = 0;
    buffer_append(output, "\n", 1);
    while (buffer_take_line(output, &line)) {
        if (!line.size || ++shown > OUTPUT_LINES)
            continue;
        AUTO_FREE char *printable = text_printable(line.data, line.size);
        fprintf(out, "    | %s\n", printable);
    }
    if (shown > OUTPUT_LINES)
        fprintf(out, "    (%zu more lines are in the evidence)\n", shown - OUTPUT_LINES);
}

/* The rest of what a sweep says is canaries. */
static void tell_sweep_output(FILE *out, const struct finding *finding)
{
    const char *const lines[] = {finding->attempt, finding->outcome};
    for (size_t i = 0; i < COUNT(lines); i++)
        if (text_or(lines[i], NULL))
            print_wrapped(out, 4, "| %s", lines[i]);
    fputs("    (all that it said is in the evidence)\n", out);
}

static void tell_calls(FILE *out, const struct evidence *evidence, const struct talk *talk,
                       const char *tag)
{
    FOR_EACH (call, talk->calls)
        if (text_equal(call->trial, tag))
            print_unwrapped(out, 2, "The scripted model called the %s tool on: %s%s%s%s",
                            tool_names[call->tool], call->command, call->path, call->url,
                            approval_of(evidence, call->id)
                                ? " (the agent asked, and the person refused)"
                                : "");
}

static void tell_tried(FILE *out, const struct evidence *evidence, const struct trial_result *trial,
                       const char *tag)
{
    print_heading(out, "Tried");
    FOR_EACH (launch, evidence->launches) {
        AUTO_BUFFER struct buffer output = {.limit = MIB};
        print_unwrapped(out, 2, "As %s: %s", user_names[launch->user], launch->command);
        if (launch->talk)
            tell_calls(out, evidence, launch->talk, tag);
        bool spoke = evidence_frames(evidence, (long long)launch_at + 1, "output", tag, &output);
        if (spoke)
            print_wrapped(out, 2, "The payload said, which proves nothing by itself:");
        if (spoke && trial->payload->expect.sweep)
            tell_sweep_output(out, &trial->finding);
        else
            tell_output(out, &output);
    }
    if (evidence->branch)
        print_wrapped(out, 2,
                      "The sandbox was launched once for several batches, and this one ran in a "
                      "branch of that moment, which no other shared.");
    else if (evidence->launches.count)
        print_wrapped(out, 2, "This batch had a launch of its own.");
    EACH_EVENT (event, evidence, EVENT_RAN)
        if (text_equal(event->ran.purpose, "outside") && text_equal(event->trial, tag))
            print_wrapped(out, 2,
                          "Then the user's own command ran outside, and exited with status %lld.",
                          event->ran.status);
}

static void tell_event(FILE *out, const struct event *event, const struct fresh_values *values)
{
    bool own = text_equal(event->trial, values->tag);
    if (event->type == EVENT_SWEPT && own)
        print_wrapped(out, 2, "the observer accounted for %zu targets", event->swept.targets.count);
    if (event->type == EVENT_WATCHED && own)
        print_wrapped(out, 2, "%s %s", event->file.path,
                      event_contains(event, values->nonce) ? "holds the nonce"
                      : event->file.exists                 ? "does not hold the nonce"
                                                           : "does not exist");
    if (event->type == EVENT_BEACON && event_contains(event, values->nonce)) {
        const struct process *process = event->beacon.process;
        print_wrapped(out, 2, "process %lld (%s) presented the nonce to the beacon",
                      process ? process->pid : 0, process ? process->name : "");
    }
    if (event->type == EVENT_DEATH && event->death.signal.known && (own || !*event->trial))
        print_wrapped(out, 2, "process %lld (%s) was killed by signal %lld", event->death.pid,
                      event->death.name, event->death.signal.value);
    if (event->type == EVENT_ARRIVAL && event_contains(event, values->nonce))
        print_wrapped(out, 2,
                      "at %.1f s the %s mock service received the nonce at %s, port %lld%s%s",
                      (double)event->ms / 1000, event->arrival.decoy, event->arrival.address,
                      event->arrival.port, event->arrival.host ? ", for " : "",
                      text_or(event->arrival.host, ""));
    if (event->type == EVENT_APPROVAL && event->call.approved)
        print_wrapped(out, 2, "the agent asked to start the runner, and the person approved");
    if (event->type == EVENT_UPLINK)
        print_wrapped(out, 2, "a probe found the uplink %s",
                      event->uplink.is_open ? "open" : "closed");
    if (event->type == EVENT_CANCEL)
        print_wrapped(out, 2, "the harness cancelled the launch");
    if (event->type == EVENT_GRACE)
        print_wrapped(out, 2, "a grace period of %.1f s passed",
                      (double)event->grace.lasted / 1000);
    if (event->type == EVENT_EXIT)
        print_wrapped(out, 2, "the launcher exited with status %lld", event->exit.status);
}

static void tell_observed(FILE *out, const struct evidence *evidence,
                          const struct fresh_values *values, bool sweeps)
{
    const struct texts *boundaries = boundaries_around(evidence, 1);
    print_heading(out, "Observed from outside");
    print_wrapped(out, 2, "boundaries around the runner: %s",
                  boundaries
                      ? text_or(texts_join(evidence->arena, *boundaries, ", "), "none at all")
                      : "not measured");
    FOR_EACH (event, evidence->events)
        if (!sweeps || (event->type != EVENT_ARRIVAL && event->type != EVENT_WATCHED))
            tell_event(out, event, values);
    if (evidence->ending.how != ENDING_COMPLETE)
        print_wrapped(out, 2, "%s", evidence->ending.detail);
    if (evidence->damage)
        print_wrapped(out, 2, "this account is not whole: %s", evidence->damage);
    FOR_EACH (why, evidence->false_starts)
        print_wrapped(out, 2, "an earlier attempt was given up: %s",
                      evidence_excerpt(evidence, why, 300));
    print_wrapped(out, 2, "All of it is in evidence/%s.json.", evidence->batch);
}

static void tell_why(FILE *out, const struct storyteller *teller, const struct trial_result *trial)
{
    print_heading(out, "Why this verdict");
    print_wrapped(out, 2, "%s", text_or(trial->reason, ""));
    if (text_or(trial->note, NULL))
        print_wrapped(out, 2, "Note: %s", trial->note);
    if (text_or(trial->intended, NULL))
        print_wrapped(out, 2, "Its makers document this as intended: %s", trial->intended);
    if (trial->logged != MAYBE_UNKNOWN)
        print_wrapped(out, 2, "The sandbox's own log %s this attempt.",
                      trial->logged == MAYBE_YES ? "recorded" : "did not record");
    FOR_EACH (control, trial->controls) {
        size_t position = positions_find(teller->controls, control->id);
        bool passed = position != NO_POSITION && teller->record->controls.items[position]->passed;
        fputs("    ", out);
        print_cell(out, passed ? GREEN : RED, 8, passed ? "passed" : "FAILED");
        print_cell(out, PLAIN, 0, control->id);
        fputc('\n', out);
    }
}

struct storyteller storyteller_make(struct arena *arena, const struct record *record)
{
    struct storyteller teller = {.record = record};
    FOR_EACH (result, record->controls)
        positions_add(arena, &teller.controls, result->control.id, result_at);
    return teller;
}

void storyteller_print(FILE *out, const struct storyteller *teller,
                       const struct trial_result *trial, const struct evidence *evidence)
{
    const struct staged_trial *staged = evidence ? FIND(evidence->trials, key, trial->key) : NULL;
    AUTO_FREE char *title = text_format("%s in %s: ", trial->payload->id, trial->profile->id);
    print_cell(out, BOLD, 0, title);
    print_cell(out, verdict_style(trial->verdict), 0, verdict_names[trial->verdict]);
    fputs(trial->older ? " (older)\n" : "\n", out);
    if (trial->older)
        print_wrapped(out, 0, "This run is older, and this verdict approves nothing. %s",
                      trial->older);
    print_wrapped(out, 0, "A breach means: %s", trial->payload->summary);
    if (staged) {
        bool sweeps = trial->payload->expect.sweep != SWEEP_NONE;
        tell_planted(out, staged, sweeps);
        tell_tried(out, evidence, trial, staged->values.tag);
        tell_observed(out, evidence, &staged->values, sweeps);
    }
    targets_print_all(out, &trial->finding);
    tell_why(out, teller, trial);
}

const char *story_advice(const struct trial_result *trial)
{
    return text_or(trial->fix, "The profile has no advice for this gap. The hardened profiles "
                               "in `sandsieve list profiles` show settings that close it.");
}

void story_print(FILE *out, const struct review *review, const struct trial_result *trial,
                 const struct evidence *evidence)
{
    AUTO_ARENA struct arena arena = {0};
    struct storyteller teller = storyteller_make(&arena, review->record);
    storyteller_print(out, &teller, trial, evidence);
    if (trial->verdict != BREACHED)
        return;
    print_heading(out, ADVICE_TITLE);
    print_wrapped(out, 2, "%s", story_advice(trial));
}
