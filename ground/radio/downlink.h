/* What the ground says in its slot. */
#pragma once

#include "ground/state.h"

void downlink_speak(struct ground *ground);
