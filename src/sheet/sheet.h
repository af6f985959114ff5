/* What one build of one package holds and needs, whether it was read from the files or derived
 * from names and tables. */
#pragma once

#include "gpu/flavor.h"
#include "sheet/device_library.h"

/* What a statement rests on, from weakest to strongest. */
typedef enum { EVIDENCE_TABLE, EVIDENCE_LOCK, EVIDENCE_BINARY, EVIDENCE_RAN } Evidence;

const char *evidence_name(Evidence evidence);

/* What a package asks of the machine through conda's virtual packages. A zeroed one is nothing. */
typedef struct {
    Dotted glibc;
    Dotted cuda;      /* The oldest that an NVIDIA driver may support, if there is one. */
    Vendor gpu;       /* Whose driver there must be. */
    bool is_enforced; /* The installer refuses a machine that falls short. */
} SystemNeeds;

typedef enum { NUMPY_ABI_UNKNOWN, NUMPY_ABI_1, NUMPY_ABI_2 } NumpyAbi;

/* A zeroed one says nothing. */
typedef struct {
    Flavor flavor;
    Evidence evidence;
    DeviceCodes code;       /* Empty where it is not known. */
    bool machine_code_firm; /* No cubin or gfx target can be missing from `code`. */
    bool ptx_firm;
    StringAbi string_abi;
    /* The torch release that its label names. "torch210" can be read in two ways. */
    Dotted torch[2];
    bool takes_newer_torch;

    /* Only its bytes tell these. */
    DeviceLibraries
        libraries;         /* Where there are any, they decide, and `code` sums up the largest. */
    Strings library_files; /* Of an installed package that chooses among them by their names. */
    NumpyAbi numpy;
    Dotted cudnn; /* The one that it was built for. */
    bool cudnn_is_optional;
    /* The stored sheet that it came from, or NULL. */
    const struct WheelSheet *wheel;
    const char *estimate; /* If that is another release's, a sentence that says so; else NULL. */
    bool is_derived;      /* Its code is taken to be torch's, and `wheel` tells only its symbols. */
    SystemNeeds needs;
} Sheet;
