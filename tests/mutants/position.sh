# shellcheck shell=bash
# The rules on a poor or lost position and on the horizontal margins. See ./run.

tested_by unit/position_trust fleet/{position,margins}

mutant layers "position: a poor fix stops a launch" vehicle/autopilot/position_trust.c \
    "state->armed ? &TO_FLY_ON : &TO_LAUNCH" "&TO_FLY_ON"
mutant layers "position: a settled estimator" vehicle/autopilot/position_trust.c \
    "!state->armed && !is_fit_to_launch(&state->estimator)" "false"
mutant layers "position: a frozen estimate" vehicle/autopilot/position_trust.c "!follows_fix(state)" "false"
mutant layers "position: no launch while in doubt" vehicle/autopilot/autopilot.c \
    "trust.grade != POSITION_GOOD" "trust.grade != POSITION_GOOD && autopilot->state.armed"
mutant layers "position: hold while in doubt" vehicle/orders/failsafe.c "hold_for_position(orders);" ""
mutant layers "position: home after 15 s of doubt" vehicle/orders/failsafe.c "orders_go_home(orders, reason);" ""
mutant layers "position: lost is not history" core/mesh/sample.c "!mesh_status_is_located(status)" "false"
mutant layers "position: pads do not creep" ground/radio/downlink.c \
    ": airspace_landing_aim(downlink->airspace, vehicle)" ": vehicle->pad"
mutant layers "position: the whole correction" ground/airspace/airspace.c "wanted_m > MARGIN_PAD_CORRECTION_M &&" "false &&"
mutant layers "position: room for the correction" ground/airspace/airspace.c \
    "if (has_room_to_land(airspace, vehicle, aim))" "if (true)"
mutant swarm "position: a vehicle aims its own return" vehicle/orders/orders.c "takes_aim ?" "false ?"
mutant swarm "position: no aim towards a failed vehicle" vehicle/orders/taken_pad.c "|| may_aim_be_taken(pad)" ""
mutant layers "position: a strayed vehicle stays down" ground/checks/availability.c "pad_centre_is_too_far(vehicle)" "false"
mutant layers "position: a new mark after a long carry" ground/fleet/pad_centre.c "|| is_elsewhere(vehicle, status)" ""
mutant layers "position: a failed estimator with no fix" vehicle/autopilot/position_trust.c \
    "!has_estimate || has_failed" "!has_estimate"
mutant layers "position: a column over the landing" ground/airspace/layers.c \
    "find_crossing(fleet, vehicle, pad_centre_farthest_aim(vehicle))" "NULL"
mutant layers "position: pad centres apart" ground/airspace/airspace.c "< MARGIN_PAD_CENTRES_APART_M" "< 0"
mutant layers "position: the autopilot's fence" vehicle/autopilot/ardupilot/ardupilot.c \
    "= MARGIN_AUTOPILOT_FENCE_M" "= 2"
mutant layers "position: room beside a held claim" vehicle/traffic/claims.c "= MARGIN_BESIDE_M" "= 8"
