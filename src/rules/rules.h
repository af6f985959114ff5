/* Every rule, and judging by them. */
#pragma once

#include "rules/rule.h"

extern const Rule rule_build_isolation;
extern const Rule rule_companion_mismatch;
extern const Rule rule_corrupt_binary;
extern const Rule rule_cpu_only_framework;
extern const Rule rule_cpu_only_torch;
extern const Rule rule_cudnn_mismatch;
extern const Rule rule_cxx11_abi_mismatch;
extern const Rule rule_dependency_version;
extern const Rule rule_driver_too_old;
extern const Rule rule_environment_drift;
extern const Rule rule_executable_stack;
extern const Rule rule_file_conflict;
extern const Rule rule_image_arch_list;
extern const Rule rule_image_driver;
extern const Rule rule_image_lacks_nvcc;
extern const Rule rule_index_not_explicit;
extern const Rule rule_ineffective_source;
extern const Rule rule_jit_prerequisite;
extern const Rule rule_marker_gap;
extern const Rule rule_missing_checksum;
extern const Rule rule_missing_dependency;
extern const Rule rule_missing_files;
extern const Rule rule_missing_library;
extern const Rule rule_missing_patch;
extern const Rule rule_mixed_cuda;
extern const Rule rule_needs_nvcc;
extern const Rule rule_newer_than_tables;
extern const Rule rule_no_kernel;
extern const Rule rule_no_wheel;
extern const Rule rule_numpy_abi;
extern const Rule rule_known_break;
extern const Rule rule_duplicate_openmp;
extern const Rule rule_no_library_for_cuda;
extern const Rule rule_pasted_error;
extern const Rule rule_ptx_jit;
extern const Rule rule_ptx_too_new;
extern const Rule rule_requirement_conflict;
extern const Rule rule_run_failed;
extern const Rule rule_shadowed_library;
extern const Rule rule_shadowed_package;
extern const Rule rule_source_mismatch;
extern const Rule rule_stale_lock;
extern const Rule rule_symbol_version;
extern const Rule rule_torch_replaced;
extern const Rule rule_torch_version_split;
extern const Rule rule_undefined_symbol;
extern const Rule rule_unpublished_source;
extern const Rule rule_unsupported_arch;
extern const Rule rule_unsupported_parameter;
extern const Rule rule_unsupported_platform;
extern const Rule rule_unused_cuda;
extern const Rule rule_wrong_gpu_vendor;
extern const Rule rule_wrong_platform;

/* In the order in which findings are shown: causes before their effects. NULL ends it. */
extern const Rule *const all_rules[];

/* The error suggests the nearest names; the caller adds where the name was written. */
bool rule_find(Arena *arena, const char *name, const Rule **rule, Error *error);

/* Runs each of `rules`, which NULL ends: on the stack, or without one on the project alone. */
Findings judge(Arena *arena, const Facts *facts, const Rule *const *rules);
