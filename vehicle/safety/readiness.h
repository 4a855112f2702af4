/* Decides whether the vehicle is ready to fly, and names the hindrance if it is not. */
#pragma once

#include "vehicle/autopilot/autopilot.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/safety/height_check.h"
#include "vehicle/safety/received_terrain.h"

struct readiness {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    const struct autopilot *autopilot;
    const struct height_check *heights;
    const struct ground_contact *ground;
    const struct received_terrain *terrain;

    int64_t duplicate_id_until_ms;
};

void readiness_init(struct readiness *readiness, const struct vehicle_config *config,
                    const struct vehicle_clock *clock, const struct autopilot *autopilot,
                    const struct height_check *heights, const struct ground_contact *ground,
                    const struct received_terrain *terrain);

/* Call when another vehicle is heard using this vehicle's id. That is remembered for 5 s. */
void readiness_note_duplicate_id(struct readiness *readiness);
bool readiness_has_duplicate_id(const struct readiness *readiness);

bool readiness_allows_pad_height(const struct readiness *readiness);

enum hindrance readiness_hindrance(const struct readiness *readiness);
