/* The error bounds that the safety rules assume, and the margins that follow from them.
 * docs/margins.md explains each bound, and what checks that an aircraft stays within it. */
#pragma once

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
