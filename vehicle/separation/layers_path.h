/* Flies a guided path in layers. The autopilot follows a position that moves ahead of it at the
 * path's speed. The straight flight to that position always stays on the path, so the aircraft
 * stops inside its cleared space even if this program dies. */
#pragma once

#include "vehicle/separation/separation.h"

void layers_path_follow(struct separation *separation, struct guided_path *path,
                        struct autopilot *autopilot);
