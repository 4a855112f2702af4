/* A sky trial takes readings under a known sky, once for each policy, and scores each model on the
 * readings of each flight. The same input always gives the same reply. */
#pragma once

#include "ground/sky_trial/scene.h"

/* Returns the reply of POST /trial as a new reference, or NULL if the trial is refused. A script
 * that fails is a row of the results, and not a refusal. */
json_t *sky_trial_run(struct trial_scene *scene, const struct trial_spec *spec, struct error *err);
