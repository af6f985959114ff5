/* A package's own libraries, and how sure it is that the package loads each. */
#pragma once

#include "installed/survey.h"

typedef enum {
    PART_MODULE,       /* An extension module. */
    PART_TORCH_PLUGIN, /* It links to torch, for torch.ops.load_library(). */
    PART_OTHER,        /* A dependency of those, or a plug-in. */
} OwnLibraryKind;

typedef struct {
    const char *path;
    Binary *binary;
    OwnLibraryKind kind;
    bool links_torch;
    const char *variant_key;
    bool is_subject; /* The user asked about this very file. */
    bool works;      /* For whoever is trying them. */
} OwnLibrary;

typedef VEC(OwnLibrary) OwnLibraries;

bool library_links_torch(const Binary *binary);

/* Those that exist, each once; from a conda prefix's own lib, only those that are loaded. */
OwnLibraries member_parts(const Survey *survey, const InstalledPackage *member);

/* NVIDIA's and AMD's own libraries keep most of their code where it cannot be listed. */
bool part_is_vendors(const InstalledPackage *member, const OwnLibrary *part);

/* Whether another build of the same thing is among `parts`; with `working`, one that works. */
bool part_has_variant(const OwnLibrary *part, OwnLibraries parts, bool working);

/* How surely importing the package loads this part. It reads the package's source. */
Reach part_reach(const Survey *survey, const InstalledPackage *member, const OwnLibrary *part);
/* Whether that is REACH_CERTAIN, which is quicker to tell. */
bool part_is_sure_to_load(const Survey *survey, const InstalledPackage *member,
                          const OwnLibrary *part);
