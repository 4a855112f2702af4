# shellcheck shell=bash
# The rules for a vehicle that comes down unbidden, each with a change that breaks it. See ./run.

tested_by fleet/{descent/column,descent/adrift,descent/taken_pad,returns}

mutant layers "descent: a landing is announced" vehicle/orders/descent_watch.c \
    "return DESCENT_LANDING;" "return DESCENT_NONE;"
mutant layers "descent: sinking is announced" vehicle/orders/descent_watch.c \
    "DESCENT_PILOT : DESCENT_SINKING" "DESCENT_PILOT : DESCENT_NONE"
mutant layers "descent: a pilot's is announced" vehicle/orders/descent_watch.c \
    "? DESCENT_PILOT :" "? DESCENT_NONE :"
mutant layers "descent: none without cause" vehicle/orders/descent_watch.c \
    "is_descent_expected(watch->orders) ||" ""
mutant layers "descent: wind from the lean" vehicle/safety/drift.c \
    "plus(wind_from_lean(state), drift->wind_m_s, -1)" "drift->wind_m_s"
mutant layers "descent: silence keeps the column" vehicle/radio/descents.c "age_s >= down_s" "age_s >= 1"
mutant layers "descent: leave the column" vehicle/orders/evasion.c "if (can_move &&" "if (false &&"
mutant layers "descent: no take-off into it" vehicle/orders/evasion.c "!(would_fly &&" "!(false &&"
mutant layers "descent: a return waits" vehicle/orders/orders.c \
    "orders->control == CONTROL_RETURNING &&" "false &&"
mutant layers "descent: a pilot's return does not wait" vehicle/orders/orders.c "&& autopilot->mode_is_ours" ""
mutant layers "descent: no landing on a taken pad" vehicle/orders/taken_pad.c \
    "grounded.is_in_the_way ?" "false ?"
mutant swarm "descent: a last resort avoids a taken pad" vehicle/orders/taken_pad.c \
    "return autopilot->home;" "return is_shared ? GEO_NOWHERE : autopilot->home;"
mutant swarm "descent: no failsafe return to a taken pad" vehicle/traffic/last_resort.c \
    "is_taken(resort, resort->autopilot->home)" "false"
mutant layers "descent: a silent landing takes a pad" vehicle/radio/descents.c \
    "heard->is_down || must_be_down ?" "heard->is_down ?"
mutant layers "descent: refuge within the zones" vehicle/separation/layers_refuge.c \
    "int steps = around->zones->count ?" "int steps = false ?"
mutant layers "descent: manual control ends" vehicle/orders/evasion.c \
    "&& !is_touching_down;" "&& !is_touching_down && orders->order.kind != ORDER_MANUAL;"
mutant layers "descent: shared heights keep out" vehicle/traffic/obstacles.c \
    "add_descents(obstacles, neighbours);" ""
mutant layers "descent: a landing is no return" vehicle/radio/descents.c "return heard->has_landed ||" "return"
mutant layers "descent: a landing is finished" vehicle/traffic/steering.c \
    "steering->has_begun_landing |= is_in_land_mode_for_goal(steering);" ""
mutant layers "descent: no return from adrift" vehicle/autopilot/parameters.c " || parameters->forbids_return" ""
mutant swarm "descent: a take-off is abandoned" vehicle/traffic/steering.c "is_lifting || is_nearly_down" "is_nearly_down"
mutant swarm "descent: no climb from near the pad" vehicle/traffic/steering.c "is_lifting || is_nearly_down" "is_lifting"
mutant swarm "descent: a hovering vehicle keeps its way out" vehicle/traffic/claims.c ">= TRAFFIC_ARRIVED_M" ">= 0"
mutant swarm "descent: an escape awaits no far vehicle" vehicle/traffic/steering.c \
    "is_escaping(steering) ? descent_escape_others" "false ? descent_escape_others"
mutant swarm "descent: an escape outlasts a new order" vehicle/traffic/steering.c \
    "|= !is_escaping(steering) ||" "|= true ||"
mutant swarm "descent: a drift does not stop an escape" vehicle/traffic/claims.c \
    "return obstacles->is_escaping &&" "return false &&"
mutant swarm "descent: no stop in the path of a drift" vehicle/traffic/steering.c \
    "&& speed_m_s > AT_REST_M_S" "&& false"
mutant swarm "descent: a pad beside a fallen aircraft" vehicle/traffic/steering.c "= !grounded.is_in_the_way" "= false"
mutant swarm "descent: no ordinary leg in a drift" vehicle/traffic/steering.c "must_stop = is_committed" "must_stop = false"
mutant swarm "descent: no escape into a drift" vehicle/traffic/descent_escape.c \
    "2 * exposure_s(obstacles, braking" "INFINITY + exposure_s(obstacles, braking"
mutant swarm "descent: an escape goes beyond the leg" vehicle/traffic/descent_escape.c \
    "&& held_m > TRAFFIC_ARRIVED_M" "&& false"
