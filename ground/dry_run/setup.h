/* Suits a dry run to its protocol, from the protocol's description: the sample that it can work on,
 * and a stand-in sensor for each magnitude that it needs and the simulator lacks. */
#pragma once

#include "ground/dry_run/scene.h"
#include "ground/dry_run/script_copy.h"

/* The driver that `dry_run_set_up` adds to the scripts. It has all the vehicle's magnitudes. */
#define DRY_RUN_DRIVER "dry-run"

/* Adds the sample to the spec's request, unless that has work of its own. A protocol that cannot be
 * described is no failure here, because the ground will say what is wrong with it. Appends the
 * magnitudes that get a stand-in to the list `stand_ins`. */
bool dry_run_set_up(const struct dry_run_spec *spec, const struct scene *scene,
                    const struct script_copy *scripts, json_t *stand_ins, struct error *err);
