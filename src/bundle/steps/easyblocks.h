/* What some packages get beyond any other Python package, as from their easyblocks. */
#pragma once

#include "bundle/run/bundle.h"

/* "NAME=value", for its commands alone. */
Strings easyblock_settings(const Bundle *bundle, const RecipePackage *package);

typedef struct {
    const char *feature;
    const char *program; /* Python, which fails if the build left the feature out. */
} FeatureTrial;

typedef VEC(FeatureTrial) FeatureTrials;

FeatureTrials easyblock_trials(const Bundle *bundle, const RecipePackage *package);
