/* The part of a plan that concerns GPUs. */
#pragma once

#include "extension/plan/plan.h"
#include "machine/arch_choice.h"

bool is_gpu_source(const char *path);

/* Decides between CUDA, ROCm and neither, and checks the toolkit against torch. */
bool plan_choose_gpu(ExtensionPlan *plan, Error *error);

/* The part of that which finds a toolchain. Where there is none, `obstacle` says why. */
bool plan_find_gpu(ExtensionPlan *plan, const char **obstacle, Error *error);

/* Chooses the archs and the host compiler, and checks them against the toolkit. */
bool plan_prepare_gpu_compiler(ExtensionPlan *plan, Error *error);

/* Each half of that. */
bool plan_choose_archs(ExtensionPlan *plan, Error *error);
bool plan_choose_host(ExtensionPlan *plan, Error *error);

/* The value of -ccbin, or NULL. */
const char *nvcc_host_named_in(Strings flags);

/* Whether the extension's own flags say what to compile for, so that no list applies. */
bool flags_name_archs(const Extension *extension);

/* How its archs are chosen otherwise, whatever the toolkit. */
ArchRequest arch_request_for(const Builder *builder, const Extension *extension, Backend backend);
