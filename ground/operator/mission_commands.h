/* Pauses, resumes and aborts missions. Each takes effect in memory, and is stored afterwards. */
#pragma once

#include "ground/assign/active_missions.h"

struct mission_commands {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct journal *journal;
    struct scheduler *scheduler;
    struct active_missions *missions;
};

/* The mission must be live, and not aborted. `has_fleet` says whether it had the fleet when the
 * command was first given. */
void mission_commands_pause(const struct mission_commands *commands,
                            const struct live_mission *mission, bool has_fleet);
void mission_commands_resume(const struct mission_commands *commands,
                             const struct live_mission *mission, bool has_fleet);
void mission_commands_abort(const struct mission_commands *commands,
                            const struct live_mission *mission, bool has_fleet);
