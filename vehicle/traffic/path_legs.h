/* Flies a guided path where heights are shared. Each corner in turn becomes the goal of steering,
 * so each leg is claimed like any other, and ends at rest. */
#pragma once

#include "vehicle/traffic/steering.h"

void path_legs_follow(struct steering *steering, struct guided_path *path);
