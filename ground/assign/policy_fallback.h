/* Which script decides the open mission: its policy's file as it is now, unless that has failed in
 * this mission; then the last text of that policy that worked; and else the shipped default. */
#pragma once

#include "ground/state.h"

/* Fills in the request's policy and bundle. */
void succession_choose(struct ground *ground, struct plan_request *request);

/* The script that was asked has given a vehicle work, and goes on the mission's record. */
void succession_credit(struct ground *ground);

/* It has failed. Returns whether there is another to ask. */
bool succession_blame(struct ground *ground, const char *fault);

void succession_release(struct policy_scripts *scripts);

/* The name of the one that was asked last. */
const char *succession_policy(const struct ground *ground);
