/* `bandada trial --sky`: scores policies and models under a known sky, with no servers. Both
 * functions return the exit status. */
#pragma once

#include "core/base/json.h"

/* Whether the arguments of `bandada trial` have --sky. */
bool sky_trial_is_asked(int argc, char **argv);
int sky_trial_command(int argc, char **argv);

/* For a scenario file that has "sky". `data` may be NULL. */
int sky_trial_of_scenario(const json_t *scenario, const char *data, bool as_json);
