/* Flies the real ground and real vehicles, on simulated autopilots, in this process. They share a
 * virtual clock and a radio that loses nothing, so the same input always gives the same flight. */
#pragma once

#include "ground/virtual_fleet/aircraft.h"
#include "ground/virtual_fleet/station.h"

/* Every fleet starts at noon UTC on 21 June 2025, so it has the same clouds and random numbers. */
#define VIRTUAL_START_MS INT64_C(1750507200000)

struct virtual_fleet {
    struct virtual_config config;
    int64_t now_ms;
    struct virtual_station station;
    struct virtual_aircraft *aircraft;

    struct buffer *antennas; /* the datagrams just sent: by the ground, then by each vehicle */
};

/* Silences the process's log. The fleet must not move in memory. Close it even after a failure. */
bool virtual_fleet_open(struct virtual_fleet *fleet, const struct virtual_config *config,
                        struct error *err);
void virtual_fleet_close(struct virtual_fleet *fleet);

void virtual_fleet_run_for(struct virtual_fleet *fleet, int64_t duration_ms);

/* Waits for the ground to hear the vehicles, and makes the fleet's one request. Returns the
 * mission's id, or 0 with the ground's refusal. */
int64_t virtual_fleet_request(struct virtual_fleet *fleet, json_t *request, struct error *err);
