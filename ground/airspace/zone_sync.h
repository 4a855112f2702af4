/* Follows the site's fence and keep-out areas, and sees that every vehicle has them. */
#pragma once

#include "ground/state.h"

/* Reads the site's pads and zones, and applies any change to the flights under way. */
bool fences_review(struct ground *ground, struct error *err);
void fences_review_when_due(struct ground *ground);

/* Whether the vehicle and its autopilot have the zones that are in force. */
bool fences_acknowledged(const struct ground *ground, const struct member *member);

/* Reports, and in the end recalls, a flying vehicle that lacks them or is caught by them. */
void fences_watch(struct ground *ground, struct member *member);

/* The next part of them, if anyone lacks them and our slot has room. */
void fences_send(struct ground *ground);
