/* The libraries that CUDA and cuDNN load by name once they are running. */
#pragma once

#include "installed/survey.h"

/* Notes a libcuda that is not the driver's own, and parts of cuDNN that come from another cuDNN. */
void survey_late_libraries(Survey *survey);

/* The libraries that a libcudnn opens by name. */
Strings cudnn_part_names(const Survey *survey, const LoadedObject *cudnn);
