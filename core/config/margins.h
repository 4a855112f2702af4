/* The error bounds that the safety rules assume, and the margins that follow from them.
 * docs/margins.md explains each bound, and what checks that an aircraft stays within it. */
#pragma once

/* A margin in whole metres, for an enum. */
#define MARGIN_ROUNDED_UP(margin_m) ((int)((margin_m) + 0.999))

/* The least true distance between two aircraft. */
#define MARGIN_SEPARATION_M 5.0

/* Horizontal errors. Receivers that are close together share much of their error. The shared part
 * moves the whole fleet, so it counts against a fence, but not between two aircraft. */
#define MARGIN_OWN_POSITION_ERROR_M 1.5
#define MARGIN_SHARED_POSITION_ERROR_M 2.0
#define MARGIN_POSITION_ERROR_M (MARGIN_OWN_POSITION_ERROR_M + MARGIN_SHARED_POSITION_ERROR_M)

/* How far gusts and overshoot may take an aircraft from the line that it was told to fly. */
#define MARGIN_TRACKING_ERROR_M 1.0

/* Two aircraft at one height must be told to stay this far apart. */
#define MARGIN_BESIDE_M                                                                            \
    (MARGIN_SEPARATION_M + 2 * (MARGIN_OWN_POSITION_ERROR_M + MARGIN_TRACKING_ERROR_M))

/* The ground's record of a pad may be this far from where the autopilot was armed. */
#define MARGIN_PAD_SLACK_M 0.5

/* In layers, lower vehicles keep this far from a climb or a descent. Each may be at a pad. */
#define MARGIN_COLUMN_RADIUS_M (MARGIN_BESIDE_M + 2 * MARGIN_PAD_SLACK_M)

/* A landing can always be aimed this far from where the vehicle took off, towards its pad's centre.
 * Where there is room, it is aimed up to MARGIN_PAD_WANDER_M. */
#define MARGIN_PAD_CORRECTION_M 2.0

/* Manual control knows only where the others took off. */
#define MARGIN_MANUAL_BESIDE_M (MARGIN_BESIDE_M + MARGIN_PAD_CORRECTION_M)

/* Two vehicles land at different times, so the shared error may have changed in between. Pads are
 * paced out further apart, because each receiver's own error may make them seem nearer. */
#define MARGIN_PAD_CENTRES_APART_M (MARGIN_SEPARATION_M + 2 * MARGIN_POSITION_ERROR_M)
#define MARGIN_PADS_PACED_M (MARGIN_PAD_CENTRES_APART_M + 2 * MARGIN_OWN_POSITION_ERROR_M)

/* How far from its pad's centre a parked vehicle may seem to be, when nobody has moved it. */
#define MARGIN_PAD_WANDER_M (2 * MARGIN_POSITION_ERROR_M + MARGIN_TRACKING_ERROR_M)

/* The same, after the autopilot's own return, which corrects nothing. */
#define MARGIN_PAD_STRAY_M (MARGIN_PAD_WANDER_M + 2 * MARGIN_POSITION_ERROR_M)

/* The autopilot's copy of each zone is stricter by the first margin. Routes keep the second from
 * the zone's true edge, so that a gust does not carry the aircraft over the autopilot's edge. */
#define MARGIN_AUTOPILOT_FENCE_M MARGIN_POSITION_ERROR_M
#define MARGIN_ZONE_M (MARGIN_AUTOPILOT_FENCE_M + MARGIN_TRACKING_ERROR_M + MARGIN_PAD_SLACK_M)

/* Routes turn this far from a zone's corner, because an autopilot cuts each turn by up to 2 m. */
#define MARGIN_ZONE_TURN_M (MARGIN_ZONE_M + 2)

/* Vertical errors. Each bound is for a pair of aircraft, unless it says otherwise. */

/* How far the two may be, together, from the heights that they are told to hold. */
#define MARGIN_HEIGHT_HOLDING_M 0.5

/* How far a barometer drifts between a disagreement and its correction. That takes 10 s, so a
 * barometer must not drift faster than 0.1 m/s. */
#define MARGIN_REACTION_DRIFT_M 1.0

/* What is left of the layer spacing is shared between the disagreement at which the cross-check
 * acts, and the two receivers' own altitude errors, which can hide a disagreement. The first share
 * is the larger, so that receivers within their bound do not trip the check by themselves. */
#define MARGIN_HEIGHT_BUDGET_M(spacing_m)                                                          \
    ((double)(spacing_m) -                                                                         \
     (MARGIN_SEPARATION_M + MARGIN_HEIGHT_HOLDING_M + MARGIN_REACTION_DRIFT_M))
#define MARGIN_OWN_ALTITUDE_ERROR_M(spacing_m) (MARGIN_HEIGHT_BUDGET_M(spacing_m) * 4 / 17)
#define MARGIN_DISAGREEMENT_M(spacing_m)                                                           \
    (MARGIN_HEIGHT_BUDGET_M(spacing_m) - 2 * MARGIN_OWN_ALTITUDE_ERROR_M(spacing_m))

/* For one aircraft: how far its receiver's whole altitude error may change during a flight, and
 * how far its barometer may part from its receiver before it goes home. */
#define MARGIN_ALTITUDE_WANDER_M 5.0
#define MARGIN_LONE_DRIFT_M 8.0

/* The most by which one aircraft's height can go wrong during a flight. */
#define MARGIN_HEIGHT_ERROR_M                                                                      \
    (MARGIN_LONE_DRIFT_M + MARGIN_ALTITUDE_WANDER_M + MARGIN_REACTION_DRIFT_M)

/* How far a receiver's altitude may be from a map's, since each has its own model of sea level. */
#define MARGIN_ELEVATION_ERROR_M 15.0

/* Over an elevation model, a level leg keeps this far inside the ground clearance and the ceiling,
 * for the error in holding a height. The ground counts as far to each side as a vehicle may truly
 * be from its line. */
#define MARGIN_BAND_M 1.0
#define MARGIN_GROUND_BESIDE_M MARGIN_ZONE_M

/* How far a vehicle's pad-height may be from the elevation model's ground at its pad. */
#define MARGIN_PAD_HEIGHT_M 3.0
