/* What the libFuzzer targets share. Each of them defines `sow` and LLVMFuzzerTestOneInput. */
#pragma once

#include "common/catalogue/catalogue.h"
#include "common/formats/formats.h"
#include "common/support/file.h"
#include "common/support/json.h"
#include "common/support/text.h"
#include "results/review.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const unsigned char *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(unsigned char *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(unsigned char *bytes, size_t size, size_t room);

/* Runs once, in an empty folder that is the target's own, and adds the first inputs. */
void sow(void);
/* These add to the corpus, which is the command line's last word. */
void seed_bytes(const void *bytes, size_t size);
void seed_json(const json_t *value);
/* `pattern` is a glob within the source tree. */
void seed_files(const char *pattern);

/* Reports a find unless the property holds. */
void require(bool holds, const char *property);
const struct catalogue *shipped(void);

void store_bytes(const char *path, const void *bytes, size_t size);
/* Makes `folder` hold exactly these files of a run, {name: contents}. */
void store_run(const char *folder, const json_t *files);
/* Writes one of the reports, picked by `choice`, and requires that it is safe to show. */
void render(const struct review *review, size_t choice);

/* reference.c: parts of the published run. Its files are borrowed. */
const json_t *reference_file(const char *name);
/* A new {name: contents} of a run that has the batches of the trials with these keys, and no
 * others. */
json_t *reference_excerpt(const json_t *keys);
