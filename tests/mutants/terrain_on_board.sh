# shellcheck shell=bash
# The vehicles' own rules on terrain, each with a change that breaks it. See ./run.

tested_by fleet/terrain/adoption

received=vehicle/safety/received_terrain.c
mutant layers "on board: the lift changes only on the pad" $received "is_landed || has_lost_record" "true"
mutant layers "on board: a lost record takes the beacon's lift" $received \
    "!received->has_landed && !received->copy.hash" "false"
mutant layers "on board: the lift survives a restart" $received \
    "restore(received, config->terrain_store.saved);" ""
mutant layers "on board: the lift is saved before a take-off" $received \
    "&& !received->is_unsaved && repeated_job_is_done(&received->saving)" ""
mutant layers "on board: the heights are put back" $received \
    "received->is_restoring = !announced->hash;" "received->own_fence_m = announced->hash ? received->own_fence_m : NAN;"
mutant layers "on board: the parameters are handed back" $received "received->is_restoring = false;" ""
mutant layers "on board: the RTL height follows the lift" vehicle/autopilot/parameters.c \
    "|| parameter->follows_lift" ""
mutant layers "on board: the fence follows the lift" vehicle/autopilot/ardupilot/copter_fence_judges.c \
    "facts->heights.lift.is_followed &&" "false &&"
mutant layers "on board: a strict fence is not raised" vehicle/autopilot/ardupilot/copter_fence_judges.c \
    "value > facts->heights.strict_m" "true"
mutant layers "on board: the user's fence is put back" vehicle/autopilot/ardupilot/copter_fence_judges.c \
    "keeps_own ?" "false ?"
mutant layers "on board: a saved lift waits for the ground" $received "&& received->has_heard_beacon &&" "&&"
mutant layers "on board: a take-off by hand is judged until it arms" vehicle/manual/manual.c \
    "} else if (refusal) {" "} else if (false) {"
mutant layers "on board: a high pad needs terrain" vehicle/common/config.h \
    "HIGHEST_FLAT_PAD_M = 25" "HIGHEST_FLAT_PAD_M = 500"

tested_by fleet/terrain/guards

driven=vehicle/manual/terrain_limits.c
guard=vehicle/separation/terrain_guard.c
mutant layers "on board: climb before driving" vehicle/manual/limits.c "terrain_limits_is_clear_of_ground(around)" "true"
mutant layers "on board: drive within the band" $driven "!terrain_guard_keeps_to_band(&guard, from, to, height_m)" "false"
mutant layers "on board: room for a dead computer" $driven "velocity_timeout_s + SPARE_S" "velocity_timeout_s * 0 + 1"
mutant layers "on board: the floor under a driven vehicle" $driven "!around->is_landing" "false"
mutant layers "on board: the ceiling over a driven vehicle" $driven "nearer_bound_m(around, top_m)" "INFINITY"
mutant layers "on board: a return clears the ground" $guard "band.floor_m - fmin(reached_m, band.top_m)" "0"
mutant swarm "on board: a return keeps under the ceiling" $guard "fmax(return_m, height_m) - band.top_m" "0"
mutant layers "on board: no data is not flyable" $guard "isnan(ground.low_m) ? NO_HEIGHT" "isnan(ground.low_m) ? ANY_HEIGHT"
mutant layers "on board: the height above the ground" $guard "isnan(ground_m) ||" "true ||"
mutant swarm "on board: go round a peak" vehicle/separation/terrain_legs.c "if (is_in_cleared_space ||" "if (true ||"
mutant swarm "on board: climb for a leg" vehicle/traffic/steering.c \
    "course->crossing_m = fmax(course->crossing_m, band.floor_m);" ""
mutant swarm "on board: descend for a leg" vehicle/separation/terrain_legs.c "fmax(band.top_m, floor_m)" "INFINITY"
mutant swarm "on board: that descent is expected" vehicle/traffic/steering.c \
    "advance_is_descending(&steering->advance)" "false"
mutant swarm "on board: bid only within reach" vehicle/swarm/bidder.c "!tour_can_reach(tour, entry)" "false"
mutant swarm "on board: detours" vehicle/traffic/next_leg.c "!terrain_guard_allows_leg(" "false && !terrain_guard_allows_leg("
mutant swarm "on board: stepping aside" vehicle/traffic/next_leg.c "terrain_guard_keeps_return(" "1 + terrain_guard_keeps_return("
mutant swarm "on board: an escape" vehicle/traffic/descent_escape.c "terrain_cost_m(obstacles, terrain, &path)" "0"
mutant layers "on board: a refuge" vehicle/separation/layers_refuge.c "spot_m += terrain_cost_m(" "spot_m += 0 && terrain_cost_m("
mutant layers "on board: beside a taken pad" vehicle/orders/taken_pad.c "!= ESCAPE_BARRED" "<= ESCAPE_BARRED"
mutant layers "on board: a descent into a valley" vehicle/radio/descents.c "        find_ground(heard, config);" ""
mutant layers "on board: work below the pad" vehicle/safety/envelope.c "double ground_m = config->limits.has_terrain" "double ground_m = false"
mutant layers "on board: layers below the datum" vehicle/separation/surroundings.c "space_top_m : -INFINITY" "space_top_m : 0"
