/* What the scheduler needs to know about a mission that is queued or running. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The time of something that is not going to happen. */
#define MISSION_NEVER_MS INT64_MAX

struct queued_mission {
    int64_t id;
    int64_t priority;
    int64_t queued_ms;
    int64_t deadline_ms;  /* MISSION_NEVER_MS if the mission has no deadline. */
    int64_t first_due_ms; /* Of its most overdue point. MISSION_NEVER_MS if no point is open. */
    int64_t next_due_ms;  /* When a standing request's next point falls due in the future. */
    uint64_t vehicles;    /* A bit for each vehicle id that may fly the mission. */
    bool is_standing;
    bool is_started;
    bool is_paused;
    bool holds_fleet;  /* The mission was paused while it was flying, so it keeps its vehicles. */
    bool has_vehicles; /* At the moment. Only the ground knows this. */
};
