/* A mission that is left to the swarm: the ground only calls out its points, and watches. */
#pragma once

#include "ground/state.h"

/* Whether the open mission is such a one, and is being flown. */
bool call_is_open(const struct ground *ground);

/* Keeps the call true to the points that remain. */
void call_review(struct ground *ground);

void call_hear(struct ground *ground, struct member *member);
void call_note_result(struct ground *ground);

/* As much as the slot holds while any vehicle lacks it, and otherwise a part. */
void call_send(struct ground *ground);

/* The ids of the points that a vehicle has said it holds, up to `most`; a new reference. */
json_t *call_holdings(const struct ground *ground, const struct member *member, size_t most);

void call_release(struct call *call);
