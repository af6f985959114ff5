/* In place of survey.c, on a system that cannot start its jobs. */
#include "machine/slurm/client.h"
#include "machine/slurm/survey.h"

bool slurm_survey(Arena *arena, const SurveyOptions *options, ClusterSurvey *survey, Error *error)
{
    (void)options, (void)survey;
    return slurm_find_program(arena, "srun", &(const char *){NULL}, error);
}
