/* Takes the readings of one entry of a trial: with a fleet that a policy directs, or with fixed
 * sensors. */
#pragma once

#include "ground/sky_trial/estimator.h"
#include "ground/sky_trial/reading_log.h"
#include "ground/sky_trial/scene.h"

/* Fails as "unknown_point" if a fixed sensor is at no point of the site. */
bool trial_flight_check(const struct trial_scene *scene, const struct trial_entry *entry,
                        struct error *err);

/* Fails if the ground refuses the request, or if the policy or its model fails. The fallback that
 * would carry on in a real mission would earn a score that is not the policy's. */
bool trial_flight_fly(struct trial_scene *scene, const struct trial_spec *spec,
                      const struct trial_entry *entry, struct reading_log *log,
                      struct trial_field *field, struct error *err);
