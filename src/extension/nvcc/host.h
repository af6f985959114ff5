/* The host's half of a CUDA source. An edit inside a kernel leaves it as it was but for the fat
 * binary and the table of line numbers, which have sections to themselves; so the earlier object
 * will do, with those replaced. */
#pragma once

#include "extension/nvcc/listing.h"

typedef struct {
    const char *source_digest; /* Of all that counts in its source; NULL if it is never reused. */
    const char *line_table;    /* The file with that section's contents; NULL if it has none. */
    bool is_known;             /* An object was made from such a source. */
    bool is_translated;        /* cudafe++ has run, so its output can be compared too. */
} NvccHost;

/* Once the source is preprocessed. Puts the table into the text that cudafe++ will read. */
NvccHost nvcc_host_read(const NvccListing *listing);

/* After a failure that the table may have caused: this source gets none from now on. */
void nvcc_host_refuse_table(const CompileUnit *unit);

/* These two need the fat binary. */

/* The command that writes the object from an earlier one; empty if the cache has none. */
Strings nvcc_host_reuse(const NvccListing *listing, const NvccHost *host);

/* Records the unit's object for such use. */
bool nvcc_host_keep(const NvccListing *listing, const NvccHost *host, Error *error);
