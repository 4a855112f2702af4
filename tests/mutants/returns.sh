# shellcheck shell=bash
# The rules for vehicles that come down by themselves, and for a short radio range. See ./run.

tested_by fleet/{returns,range}

mutant swarm "returns: cross after the climbs" vehicle/traffic/last_resort.c \
    "is_time_for(resort, resort->plan.cross_after_s)" "true"
mutant swarm "returns: descend after the crossings" vehicle/traffic/last_resort.c \
    "is_time_for(resort, resort->plan.descend_after_s)" "true"
mutant swarm "returns: charge for the descent" vehicle/traffic/last_resort.c "reserve_pct / 2 + home_pct" "0"
mutant swarm "returns: the later one gives way" vehicle/traffic/return_plan.c \
    "|= failed_first(other, lost_ms)" "|= false"
mutant swarm "returns: failsafes land in a conflict" vehicle/traffic/last_resort.c \
    "autopilot_choose_failsafes(resort->autopilot, lands);" ""
mutant swarm "returns: no stale landing action" vehicle/traffic/last_resort.c \
    "autopilot_choose_failsafes(autopilot, false);" ""
mutant swarm "returns: a restart keeps the choice" vehicle/traffic/last_resort.c \
    "= autopilot_failsafes_land(autopilot)" "= false"
mutant swarm "returns: a cut-off vehicle says so" vehicle/traffic/shared_heights.c \
    "&& is_cut_off(shared)" "&& false"
mutant swarm "returns: no RTL height, no flight" ground/checks/availability.c \
    "!limits->allows_emergency_landings" "false"
mutant swarm "returns: no stop over a pad" vehicle/traffic/landing_spots.c "return false;" "return true;"
mutant swarm "returns: too many pads are flown round" vehicle/traffic/next_leg.c \
    "cost_m += TOO_MANY_PADS_COST_M;" "cost_m += 0 * TOO_MANY_PADS_COST_M;"
mutant swarm "returns: too many pads are not crossed" vehicle/traffic/advance.c \
    "fmin(remaining_m, LANDING_SPOTS_REACH_M)" "remaining_m"
mutant swarm "returns: no point over a pad" ground/checks/reachability.c \
    "if (may_stand_near(fleet, vehicle, space))" "if (false)"
mutant swarm "returns: low areas are flown round" ground/airspace/site_zones.c \
    "loaded.list[i].top_m = INFINITY;" ""
mutant swarm "returns: claims fit the range" vehicle/radio/radio_range.c "if (!may_miss_flier(range))" "if (true)"
mutant swarm "returns: no driving among the unheard" vehicle/radio/radio_range.c \
    "return !range->misses_flier && !range->has_unknown_flier;" "return true;"
mutant swarm "returns: none for a lost transmitter" vehicle/autopilot/ardupilot/copter_parameters.c \
    "facts->shares_heights ?" "false ?"
mutant swarm "returns: no hovering in BRAKE" vehicle/traffic/steering.c \
    "&& autopilot->mode != FLIGHT_MODE_HOLD" ""
mutant shared "returns: a closed way out is given up" vehicle/traffic/steering.c \
    "if (claims_are_contested(&steering->claims, obstacles))" "if (false)"
mutant swarm "returns: no turn beside a pad" vehicle/traffic/next_leg.c "(is_turn_taken ?" "(false ?"
mutant swarm "returns: a stuck vehicle saves its reserve" vehicle/traffic/shared_heights.c \
    "return steering_is_stuck(&shared->steering) &&" "return false &&"
