/* Moves each vehicle from one duty to the next. */
#pragma once

#include "ground/state.h"

void dispatch_member(struct ground *ground, struct member *member);
