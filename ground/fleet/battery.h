/* Whether a vehicle can do a thing and still land with its reserve. An unknown battery never can.
 */
#pragma once

#include "ground/state.h"

/* Learns how fast its pack runs down. Call it before the status replaces the member's last. */
void battery_notice(struct member *member, const struct mesh_status *status);

bool battery_allows_staying_out(const struct ground *ground, const struct member *member);

bool battery_allows_point(const struct ground *ground, const struct member *member,
                          const struct open_point *point);
bool battery_allows_point_via_pad(const struct ground *ground, const struct member *member,
                                  const struct open_point *point);

/* From its pad, on a pack as full as a fresh one can be trusted to be. */
bool fresh_battery_allows_point(const struct ground *ground, const struct member *member,
                                const struct open_point *point);

/* Whether a fresh pack would be any better. */
bool battery_is_used(const struct member *member);

/* With the drain by which it is judged. */
struct flight_model battery_flight_model(const struct ground *ground, const struct member *member);
